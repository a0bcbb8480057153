playchain.component("page-tutorial", { methods: { go: (path) => playchain.go(path) } });

playchain.component("page-puzzles", {
  computed: {
    solved() {
      return this.view.winner === this.view.player;
    },
    hand() {
      const { winner, waiting, board, player } = this.view;
      return winner === null && !waiting ? board.colours[player] : null;
    },
    targets() {
      const { hint, proof } = this.view;
      return [hint ?? proof?.key].filter(Number.isInteger);
    },
    status() {
      const { winner, waiting, refusal, mistakes, player, moves } = this.view;
      if (this.solved) return mistakes ? `Solved, after ${mistakes} ${mistakes > 1 ? "mistakes" : "mistake"}` : "Solved without a mistake";
      if (winner !== null) return "The engine wins";
      if (waiting) return "The engine is thinking";
      if (refusal) return `${refusal}. Try another`;
      return moves ? "Right. Keep going" : `${this.title(player)} to play and win`;
    },
    why() {
      const { explained, proof, winner, board } = this.view;
      if (!explained) return "This gives the answer away.";
      if (winner !== null) return "The chain is complete.";
      if (!proof) return "Working it out…";
      if (proof.winner === null) return "The solver found no proof in its time.";
      const [colour, key] = [this.title(proof.winner), proof.key === null ? "" : playchain.hexName(board.size, proof.key)];
      if (!proof.chained) return `${colour} wins${key && " with " + key}, and needs only the shaded cells. No single chain of connections shows it yet.`;
      if (!proof.links.length) return `${key} completes ${colour}'s chain.`;
      return `${key ? `After ${key}, each` : "Each"} dotted line is a link that ${colour} can keep by answering within its shaded cells. Together they join the edges.`;
    },
  },
  methods: {
    title(player) {
      return this.view.board.colours[player] === "white" ? "White" : "Black";
    },
  },
});
