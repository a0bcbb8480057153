// A match as two strips of moves. moves.py makes what it draws.

const MOST_WITH_LETTERS = 50;

playchain.component("pc-moves", {
  props: { match: Object, wrap: { default: Infinity } },
  computed: {
    lines() {
      const { slots, sides } = this.match;
      const width = Math.min(slots, this.wrap) || 1;
      return Array.from({ length: Math.ceil(slots / width) || 1 }, (_, line) => ({
        from: line * width,
        style: { gridTemplateColumns: `repeat(${width}, minmax(0, 46px))`, columnGap: width > 100 ? 0 : "1px" },
        lettered: width <= MOST_WITH_LETTERS,
        rows: sides.map((side) => Array.from({ length: width }, (_, at) => side.moves[line * width + at])),
      }));
    },
  },
  template: `
    <div class="moves">
      <div class="who"><span>▲ {{ match.sides[0].name }}</span><strong>{{ scoreText(0) }}</strong></div>
      <div v-for="line in lines" class="strips" :class="{lettered: line.lettered}">
        <div v-for="(row, side) in line.rows" class="strip" :data-side="side" :style="line.style">
          <i v-for="(move, at) in row" :class="move === undefined ? 'to-come' : 'played m' + move"
             :style="{background: move === undefined ? null : colour(move)}"
             :title="'Round ' + (match.first + line.from + at + 1)">{{ move === undefined ? "" : match.sides[side].actions[move][0] }}</i>
        </div>
      </div>
      <div class="who"><span>▼ {{ match.sides[1].name }}</span><strong>{{ scoreText(1) }}</strong>
        <span class="key hint">
          <span v-if="match.first">from round {{ number(match.first + 1) }}</span>
          <span v-for="(name, move) in match.sides[0].actions"><i class="swatch area" :style="{color: colour(move)}"></i>{{ word(name) }}</span>
        </span>
      </div>
    </div>`,
  methods: {
    scoreText(side) {
      const { score } = this.match.sides[side];
      return this.number(score, Number.isInteger(score) ? 0 : 2);
    },
    word(name) {
      return this.match.sides[0].actions.join() === "c,d" ? { c: "cooperate", d: "defect" }[name] : name;
    },
  },
});
