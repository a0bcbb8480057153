<template>
  <pc-shell :site="site" :frame-text="frame" :download="download" :send="act"></pc-shell>
</template>

<script>
module.exports = {};
</script>
