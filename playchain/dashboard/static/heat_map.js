// A table of values as colours. charts.heat_map makes what it draws. If `pickable`, it emits `pick` with {row, column}.

// Points along viridis, whose lightness rises steadily, so that it reads the same with any colour blindness.
const SCALE = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const LONGEST_LABEL = 32;
const LETTER_WIDTH = 0.52;
const SMALLEST_WITH_A_NUMBER = 26;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const brief = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

const cut = (label) => (String(label).length > LONGEST_LABEL ? label.slice(0, LONGEST_LABEL - 1) + "…" : String(label));

function shade(share) {
  const place = Math.min(share * (SCALE.length - 1), SCALE.length - 1.001);
  const [from, to] = SCALE.slice(Math.floor(place));
  return `rgb(${from.map((channel, at) => Math.round(channel + (to[at] - channel) * (place % 1)))})`;
}

// It holds nothing that follows the pointer, so its thousands of cells are drawn only once.
playchain.component("pc-heat-grid", { props: ["map", "cells", "layout", "width"], methods: { cut } });

playchain.component("pc-heat-map", {
  mixins: [playchain.sized],
  props: { map: Object, picked: Object, pickable: Boolean, mostHeight: { default: 420 } },
  data: () => ({ pointed: null, gradient: `linear-gradient(to right, ${SCALE.map((rgb) => `rgb(${rgb})`)})` }),
  watch: {
    map() {
      this.pointed = null;
    },
  },
  computed: {
    span() {
      const known = this.map.values.flat().filter((value) => value !== null);
      return known.length ? [known.reduce((a, b) => Math.min(a, b)), known.reduce((a, b) => Math.max(a, b))] : [0, 1];
    },
    layout() {
      const { rows, columns } = this.map;
      const down = Math.min(this.mostHeight / rows.length, 56);
      const font = Math.max(Math.min(down - 2, 12, (0.9 * (this.width - 130)) / columns.length), 5);
      const room = (labels) => font * LETTER_WIDTH * Math.max(...labels.map((label) => cut(label).length));
      const left = room(rows) + 30;
      const across = Math.min((this.width - left - 2) / columns.length, 96);
      const turn = room(columns) <= across - 4 ? 0 : across > 1.6 * font ? 45 : 90;
      const below = { 0: 8, 45: 0.68 * room(columns), 90: room(columns) }[turn] + (turn ? 26 : 32);
      const [right, bottom] = [across * columns.length, down * rows.length];
      return { down, across, font, left: Math.max(left, turn === 45 ? below - 26 : 0), turn, right, bottom, height: bottom + below + 2 };
    },
    cells() {
      const [low, high] = this.span;
      const roomy = this.layout.across >= SMALLEST_WITH_A_NUMBER && this.layout.down >= 16;
      return this.map.values.flatMap((values, row) =>
        values.map((value, column) => {
          if (value === null) return { row, column, fill: "#f1f4f8" };
          const share = high > low ? (value - low) / (high - low) : 0.5;
          return { row, column, fill: shade(share), dark: share > 0.55, text: roomy && this.brief(value) };
        }),
      );
    },
    tooltip() {
      if (!this.pointed) return null;
      const { row, column } = this.pointed;
      const x = this.layout.left + (column + 0.5) * this.layout.across;
      const side = x > this.width / 2 ? { right: this.width - x + "px" } : { left: x + "px" };
      return { row, column, place: { ...side, top: (row + 1) * this.layout.down + 6 + "px" } };
    },
  },
  methods: {
    brief: (value) => brief.format(Math.abs(value) < 10 && Math.abs(value) >= 0.01 ? Number(value.toFixed(2)) : value),
    placeOf({ row, column }) {
      const { left, across, down } = this.layout;
      return { left: left + column * across + "px", top: 2 + row * down + "px", width: across + "px", height: down + "px" };
    },
    cellAt({ target }) {
      const [row, column] = (target.dataset.cell || "").split(",").map(Number);
      return column === undefined ? null : { row, column };
    },
    pick(cell) {
      if (this.pickable && cell && (this.map.values[cell.row] || [])[cell.column] != null) this.$emit("pick", cell);
    },
    press(event) {
      const { row, column } = this.pointed || { row: 0, column: 0 };
      const [down, across] = ARROWS[event.key] || [];
      if (event.key === "Enter") this.pick({ row, column });
      if (down === undefined) return;
      event.preventDefault();
      const within = (place, labels) => Math.max(Math.min(place, labels.length - 1), 0);
      this.pointed = { row: within(row + down, this.map.rows), column: within(column + across, this.map.columns) };
    },
  },
});
