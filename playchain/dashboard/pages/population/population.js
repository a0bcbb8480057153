const CONTESTS = {
  tournament: {
    button: "Run tournament",
    title: "Every entrant meets every other",
    text: "Pick the entrants and run the tournament, to see the ranking, each pair's scores and any match move by move.",
  },
  pairing: {
    button: "Run pairings",
    title: "A crowd is paired afresh at each step",
    text: "Give each type's count and run the pairings, to see each type's score over time and how its individuals differ.",
  },
  invasion: {
    button: "Run invasions",
    title: "Each type invades a population of each other",
    text: "Pick the types and run the invasions, to see how often each takes over, beside the exact chance.",
  },
};

const FINGERPRINTS = {
  button: "Take fingerprints",
  title: "Each agent meets a probe whose moves are more and more often forced",
  text: "Pick the agents and take their fingerprints, to see each one's score at every mix of forced moves.",
};

playchain.component("page-population", {
  computed: {
    contest() {
      return this.view.schedule === "fingerprint" ? FINGERPRINTS : CONTESTS[this.view.mode];
    },
    runLabel() {
      const { step, steps, fixed } = this.view.evolution;
      return this.view.running ? "Pause" : fixed ? "Again" : step >= steps ? "Run on" : "Start";
    },
  },
});

playchain.component("entrant-picker", {
  props: ["roster", "counted"],
  data: () => ({ search: "", first: new Set() }),
  computed: {
    entered() {
      return this.roster.filter((agent) => agent.count !== null).map((agent) => agent.name);
    },
    shown() {
      const found = this.roster.filter((agent) => agent.name.toLowerCase().includes(this.search.trim().toLowerCase()));
      return found.sort((a, b) => this.first.has(b.name) - this.first.has(a.name));
    },
  },
  watch: {
    // The entrants are listed first, but a single tick must not move its line from under the pointer.
    entered: {
      immediate: true,
      handler(now, before) {
        const changes = before && [...now, ...before].filter((name) => !(now.includes(name) && before.includes(name)));
        if (!changes || changes.length > 1) this.first = new Set(now);
      },
    },
    // A tick that the server refused is taken back.
    "link.answered"() {
      if (this.link.answered >= this.link.sent) this.$forceUpdate();
    },
  },
});

playchain.component("tournament-view", {
  props: ["view", "match"],
  data: () => ({ measure: "mean_score" }),
  computed: {
    span() {
      const ends = this.view.ranking.flatMap((row) => [row.mean_score, row.mean_score_low, row.mean_score_high]).filter((end) => end !== null);
      return [Math.min(...ends), Math.max(...ends)];
    },
  },
  watch: {
    match(now) {
      if (now) this.$nextTick(() => this.$refs.match.$el.scrollIntoView({ block: "nearest" }));
    },
  },
  methods: {
    turn(by) {
      const { row, column, repetition } = this.match;
      this.act("show_match", { row, column, repetition: repetition + by });
    },
  },
});

playchain.component("ranking-row", {
  props: ["row", "rank", "span"],
  methods: {
    place(score) {
      const [low, high] = this.span;
      return (high > low ? (100 * (score - low)) / (high - low) : 50) + "%";
    },
  },
});

playchain.component("evolution-view", { props: ["view", "description"] });

playchain.component("cell-grid", {
  props: ["view", "legend"],
  template: `<canvas class="cell-grid" role="img" aria-label="The type of each cell" :width="view.width" :height="view.height"></canvas>`,
  mounted() {
    this.paint();
  },
  watch: {
    view() {
      this.$nextTick(this.paint);
    },
  },
  methods: {
    paint() {
      const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
      const palette = new Uint32Array(Uint8Array.from(this.legend.flatMap((type) => [...channels(type.colour), 255])).buffer);
      const image = new ImageData(this.view.width, this.view.height);
      const [pixels, cells] = [new Uint32Array(image.data.buffer), atob(this.view.cells)];
      for (let at = 0; at < cells.length; at++) pixels[at] = palette[cells.charCodeAt(at)];
      this.$el.getContext("2d").putImageData(image, 0, 0);
    },
  },
});
