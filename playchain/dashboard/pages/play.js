playchain.component("page-play", {
  mounted() {
    window.addEventListener("keydown", this.press);
  },
  destroyed() {
    window.removeEventListener("keydown", this.press);
  },
  computed: {
    training() {
      return Boolean(this.view.learner) && this.view.learner.training !== null;
    },
    verdict() {
      const [mine, theirs] = this.view.match.sides.map((side) => side.score);
      if (mine === theirs) return `You both scored ${this.points(mine)}.`;
      return `You scored ${this.points(mine)} to their ${this.points(theirs)}.`;
    },
  },
  methods: {
    points(score) {
      return this.number(score, Number.isInteger(score) ? 0 : 2);
    },
    press(event) {
      const move = event.key.toLowerCase();
      const typing = event.target.matches("select, input[type=text]");
      if (["c", "d"].includes(move) && !(typing || event.ctrlKey || event.metaKey || event.altKey)) this.act("move", { move });
    },
  },
});
