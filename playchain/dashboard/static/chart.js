// Lines, bands and stacked shares as SVG. charts.py makes what it draws, already thinned.

const MARGIN = { top: 10, right: 18, bottom: 40, left: 56 };
const MOST_IN_A_TOOLTIP = 10;
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });
const precise = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

function roundStep(span, count) {
  const power = 10 ** Math.floor(Math.log10(span / count));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= span / count);
}

function ticks(low, high, step) {
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.min(Math.floor(high / step + 1e-9) - first + 1, 50);
  return Array.from({ length: count }, (_, index) => (first + index) * step + 0);
}

function extent(lists) {
  let [least, most] = [Infinity, -Infinity];
  for (const values of lists) {
    for (const value of values) {
      least = Math.min(least, value ?? least);
      most = Math.max(most, value ?? most);
    }
  }
  return least <= most ? [least, most] : [0, 1];
}

function scale({ low, high }, from, to) {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

function nearest(xs, x) {
  return xs.reduce((best, value, index) => (Math.abs(value - x) < Math.abs(xs[best] - x) ? index : best), 0);
}

playchain.component("pc-chart", {
  mixins: [playchain.sized],
  props: { chart: Object, height: { default: 240 }, empty: { default: "" } },
  data: () => ({ pointer: null, margin: MARGIN }),
  computed: {
    right() {
      return this.width - MARGIN.right;
    },
    bottom() {
      return this.height - MARGIN.bottom;
    },
    xAxis() {
      const [low, end] = this.chart.x_range || extent(this.chart.lines.map((line) => line.x));
      const high = end > low ? end : low + 1;
      const step = Math.max(roundStep(high - low, Math.max(this.width / 110, 2)), this.chart.whole_x ? 1 : 0);
      return { low, high, ticks: ticks(low, high, step) };
    },
    yAxis() {
      const { lines, rules, y_range } = this.chart;
      const drawn = [...lines.flatMap((line) => [line.y, line.low || [], line.high || []]), rules.map((rule) => rule.y)];
      const [least, most] = y_range || extent(drawn);
      const room = y_range ? 0 : (most - least) * 0.04 || Math.abs(most) * 0.1 || 1;
      const [low, high] = [least >= 0 ? Math.max(least - room, 0) : least - room, most + room];
      return { low, high, ticks: ticks(low, high, roundStep(high - low || 1, Math.max(this.height / 48, 2))) };
    },
    // These three are called for each point, so they read nothing that Vue watches.
    across() {
      return scale(this.xAxis, MARGIN.left, this.right);
    },
    down() {
      return scale(this.yAxis, this.bottom, MARGIN.top);
    },
    point() {
      const { across, down } = this;
      return (x, y) => `${Math.round(10 * across(x)) / 10},${Math.round(10 * down(y)) / 10}`;
    },
    shapes() {
      return this.chart.lines.map((line) => ({
        ...line,
        path: this.path(line.x, line.y),
        band: line.low && this.band(line),
        dots: line.x.length === 1 || line.style === "dots" ? line.x.map((x, at) => [x, line.y[at]]).filter(([, y]) => y !== null) : [],
      }));
    },
    legend() {
      return [...this.chart.lines.filter((line) => line.name), ...this.chart.rules.map((rule) => ({ ...rule, style: "dashed" }))];
    },
    blank() {
      return this.chart.lines.every((line) => !line.x.length);
    },
    tooltip() {
      const lines = this.chart.lines.filter((line) => line.name && line.x.length);
      if (this.pointer === null || !lines.length) return null;
      const { low, high } = this.xAxis;
      const wanted = low + ((this.pointer - MARGIN.left) / (this.right - MARGIN.left)) * (high - low);
      const closest = lines.map((line) => line.x[nearest(line.x, wanted)]);
      const x = closest[nearest(closest, wanted)];
      const rows = lines
        .filter((line, index) => Math.abs(closest[index] - x) <= (high - low) / 50)
        .map((line) => {
          const at = nearest(line.x, x);
          return { ...line, value: line.style === "area" ? line.high[at] - line.low[at] : line.y[at] };
        })
        .filter((row) => row.value !== null);
      if (rows.length > MOST_IN_A_TOOLTIP) rows.sort((a, b) => b.value - a.value).length = MOST_IN_A_TOOLTIP;
      const left = this.across(x);
      return { x, left, rows, place: left > this.width / 2 ? { right: this.width - left + 12 + "px" } : { left: left + 12 + "px" } };
    },
  },
  methods: {
    path(xs, ys) {
      const { point } = this;
      return xs.map((x, at) => (ys[at] === null ? "" : (at && ys[at - 1] !== null ? "L" : "M") + point(x, ys[at]))).join("");
    },
    band({ x, low, high }) {
      const { point } = this;
      const known = x.map((_, at) => at).filter((at) => low[at] !== null && high[at] !== null);
      return [...known.map((at) => point(x[at], high[at])), ...known.reverse().map((at) => point(x[at], low[at]))].join(" ");
    },
    short(value) {
      return (Math.abs(value) >= 10000 ? compact : precise).format(value);
    },
    yText(value) {
      return this.chart.percent ? precise.format(Math.round(1000 * value) / 10) + "%" : this.short(value);
    },
    xText(value) {
      return this.chart.whole_x ? this.number(value) : precise.format(value);
    },
    hover(event) {
      this.pointer = event.clientX - this.$el.getBoundingClientRect().left;
    },
  },
});
