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
