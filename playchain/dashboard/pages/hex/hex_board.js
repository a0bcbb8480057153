// The Hex board as a diamond: a1 is the left corner, letters run up to the right and numbers down to the right.
// Lengths are in hexagon radii.

const HEX_HALF_HEIGHT = Math.sqrt(3) / 2;
const hexAt = (row, column) => [1.5 * (row + column), HEX_HALF_HEIGHT * (row - column)];
const hexCentre = (size, cell) => hexAt(Math.floor(cell / size), cell % size);
const hexPoints = (points) => points.map(([x, y]) => `${x.toFixed(3)},${y.toFixed(3)}`).join(" ");
const hexagon = ([x, y], radius = 1) =>
  hexPoints([0, 1, 2, 3, 4, 5].map((k) => [x + radius * Math.cos((k * Math.PI) / 3), y + radius * Math.sin((k * Math.PI) / 3)]));
const hexLetter = (column) => String.fromCharCode(97 + column);
playchain.hexName = (size, cell) => (cell === size * size ? "swap" : hexLetter(cell % size) + (Math.floor(cell / size) + 1));

// The changes of [row, column] that an arrow key tries. No cell lies straight left or right, so those keys zigzag.
function hexSteps(key, odd) {
  const zigzag = (...steps) => (odd ? steps.reverse() : steps);
  return { ArrowUp: [[-1, 1]], ArrowDown: [[1, -1]], ArrowRight: zigzag([0, 1], [1, 0]), ArrowLeft: zigzag([-1, 0], [0, -1]) }[key];
}

// All that depends on the size alone, so that a move does not draw it again.
playchain.component("hex-grid", {
  props: ["size", "first", "second"],
  computed: {
    cells() {
      return Array.from({ length: this.size ** 2 }, (_, cell) => {
        const [x, y] = hexCentre(this.size, cell);
        return { x, y, name: playchain.hexName(this.size, cell), points: hexagon([x, y]) };
      });
    },
    // Four wedges from the middle, which the cells cover but for a rim. The sharp corners are cut off.
    edges() {
      const [low, high, cut, middle] = [-1.36, this.size + 0.36, 0.55, (this.size - 1) / 2];
      const near = [[middle, middle], [low + cut, low + cut], [low, low + 2 * cut], [low, high]];
      const far = near.map(([row, column]) => [2 * middle - row, 2 * middle - column]);
      return [near, far].flatMap((corners) => [
        { colour: this.first, points: hexPoints(corners.map(([row, column]) => hexAt(row, column))) },
        { colour: this.second, points: hexPoints(corners.map(([row, column]) => hexAt(column, row))) },
      ]);
    },
    labels() {
      const outside = [-0.95, this.size - 0.05];
      return Array.from({ length: this.size }, (_, along) =>
        outside.flatMap((out) => [
          { text: hexLetter(along), at: hexAt(out, along), on: this.first },
          { text: along + 1, at: hexAt(along, out), on: this.second },
        ]),
      ).flat();
    },
  },
  template: `
    <g>
      <polygon v-for="edge in edges" class="hex-edge" :class="edge.colour" :points="edge.points"></polygon>
      <text v-for="label in labels" class="hex-label" :class="'on-' + label.on"
            :transform="'translate(' + label.at + ') scale(' + (0.033 + size * 0.002) + ')'">{{ label.text }}</text>
      <g v-for="(cell, number) in cells" :id="'hex-' + cell.name" class="hex-cell" role="button" :aria-label="cell.name" :data-cell="cell.name"
         @click="$event.detail > 1 || $emit('pick', number)">
        <title>{{ cell.name }}</title><polygon :points="cell.points"></polygon><circle :cx="cell.x" :cy="cell.y" r="0.7"></circle>
      </g>
    </g>`,
});

playchain.component("hex-board", {
  mixins: [playchain.eagerBoard],
  props: {
    board: Object,
    hand: String, // the colour of the stone that a click would place, if any
    visits: Array, // [cell, count]
    links: Array, // {player, ends, edges, cells}
    shade: Array,
    targets: Array,
    wrong: Number,
  },
  data: () => ({ pointed: null, zoom: 1 }),
  watch: {
    "board.size"() {
      this.pointed = null;
      this.zoom = 1;
    },
  },
  computed: {
    cursor() {
      const { size } = this.board;
      return this.pointed ?? Math.floor(size / 2) * (size + 1);
    },
    frame() {
      const { size } = this.board;
      const [width, height] = [3 * size + 2, HEX_HALF_HEIGHT * (2 * size + 3.6)];
      return [1.5 * (size - 1) - width / 2, -height / 2, width, height];
    },
    heat() {
      const most = Math.max(1, ...(this.visits || []).map(([, count]) => count));
      const total = (this.visits || []).reduce((sum, [, count]) => sum + count, 0);
      return (this.visits || [])
        .map(([cell, count]) => ({ cell, strength: (count / most) ** 0.4, share: count / total }))
        .filter(({ strength }) => strength > 0.05);
    },
  },
  methods: {
    // What is in the middle of the window stays there.
    zoomTo(zoom) {
      const box = this.$refs.window;
      const [x, y] = [(box.scrollLeft + box.clientWidth / 2) / box.scrollWidth, (box.scrollTop + box.clientHeight / 2) / box.scrollHeight];
      this.zoom = zoom;
      this.$nextTick(() => box.scrollTo(x * box.scrollWidth - box.clientWidth / 2, y * box.scrollHeight - box.clientHeight / 2));
    },
    press(event) {
      const { size } = this.board;
      const [row, column] = [Math.floor(this.cursor / size), this.cursor % size];
      const steps = hexSteps(event.key, (row + column) % 2);
      if (event.altKey || event.ctrlKey || event.metaKey || !(steps || ["Enter", " "].includes(event.key))) return;
      event.preventDefault();
      if (steps) {
        const to = steps.map(([down, along]) => [row + down, column + along]).find((at) => at.every((place) => place >= 0 && place < size));
        if (to) this.pointed = to[0] * size + to[1];
      } else if (!event.repeat) {
        this.pick(this.cursor, this.hand);
      }
    },
    centre(cell) {
      return hexCentre(this.board.size, cell);
    },
    moveTo(cell) {
      return `translate(${this.centre(cell)})`;
    },
    outline(cell, radius) {
      return hexagon(this.centre(cell), radius);
    },
    name(cell) {
      return playchain.hexName(this.board.size, cell);
    },
    path(cells) {
      return hexPoints(cells.map(this.centre));
    },
    // A line joins the stone, or the point of an edge, that each end has nearest to the link's empty cells.
    span({ player, ends, edges, cells }) {
      const { size } = this.board;
      const middle = [0, 1].map((axis) => cells.reduce((sum, cell) => sum + this.centre(cell)[axis], 0) / cells.length);
      const nearest = (points, [x, y]) => points.reduce((a, b) => (Math.hypot(a[0] - x, a[1] - y) <= Math.hypot(b[0] - x, b[1] - y) ? a : b));
      const rim = (edge) =>
        Array.from({ length: edge ? 4 * size - 3 : 0 }, (_, quarter) => {
          const out = edge === "near" ? -0.7 : size - 0.3;
          return player ? hexAt(quarter / 4, out) : hexAt(out, quarter / 4);
        });
      return hexPoints([0, 1].map((end) => nearest([...ends[end].map(this.centre), ...rim(edges[end])], middle)));
    },
  },
});
