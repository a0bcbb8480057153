// The links between the pages of one board game.
playchain.component("board-tabs", {
  props: ["section", "current"],
  data: () => ({
    sections: {
      hex: { hex: "Game", tutorial: "Tutorial", puzzles: "Puzzles" },
      tictactoe: { tictactoe: "Game", compare: "How they think" },
    },
  }),
  methods: {
    go: (path) => playchain.go(path),
  },
  template: `
    <nav class="segments board-tabs" aria-label="Pages of this game">
      <a v-for="(title, path) in sections[section]" :href="'/' + path" :aria-current="path === current && 'page'"
         @click.exact.prevent="go(path)">{{ title }}</a>
    </nav>`,
});

// A board shows a clicked piece at once, and the server's word as soon as that click has been answered.
playchain.eagerBoard = {
  data: () => ({ clicked: null }),
  computed: {
    pending() {
      return this.clicked && this.link.answered < this.clicked.action ? this.clicked : null;
    },
  },
  methods: {
    pick(cell, piece) {
      this.$emit("pick", cell);
      if (piece && !this.pending) this.clicked = { cell, piece, action: this.link.sent };
    },
  },
};
