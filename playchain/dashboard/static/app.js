// The frame around the pages, and the link to the server: actions go up, frames come down.

playchain.components = {};
playchain.component = (name, options) => (playchain.components[name] = options);

// A mixin for a drawing that fills its place: `width` follows its element's.
playchain.sized = {
  data: () => ({ width: 600 }),
  mounted() {
    const measure = () => (this.width = this.$el.clientWidth || this.width);
    this.observer = new ResizeObserver(() => requestAnimationFrame(measure));
    this.observer.observe(this.$el);
    measure();
  },
  destroyed() {
    this.observer.disconnect();
  },
};

const link = Vue.observable({ sent: 0, answered: 0, readOnly: false });
let send = null;

const formats = new Map();
function number(value, digits = 0) {
  if (value === null || value === undefined) return "–";
  if (!formats.has(digits)) {
    formats.set(digits, new Intl.NumberFormat("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits }));
  }
  return formats.get(digits).format(value);
}

// What every template can use.
Object.assign(Vue.prototype, {
  act: (name, args = {}) => send([++link.sent, name, args]),
  number,
  percent: (share, digits = 0) => (share === null || share === undefined ? "–" : number(100 * share, digits) + "%"),
  colour: (index) => playchain.colours[index % playchain.colours.length],
  link,
});

playchain.start = () => {
  // Once the server is back but has forgotten the tab, load the page again: its recipes restore the settings.
  solara.forceRefresh = true;
  // Solara's page starts Vuetify, whose theme would colour every link and the classes "primary" and "error".
  document.getElementById("vuetify-theme-stylesheet")?.setAttribute("media", "not all");
  for (const [name, template] of Object.entries(playchain.templates)) {
    playchain.components[name] = { props: ["view"], ...playchain.components[name], template };
  }
  for (const [name, options] of Object.entries(playchain.components)) Vue.component(name, options);
};

// Each line holds one part of the view. Frozen data is not made reactive, and a part that keeps its identity is not drawn again.
let shownLines = [];
function parsedView(text) {
  if (text === "null") return null;
  shownLines = text.slice(1, -1).split(",\n").map((line, at) => {
    if (shownLines[at]?.line === line) return shownLines[at];
    return { line, parts: Object.entries(JSON.parse(`{${line}}`)).map(([name, part]) => [name, Object.freeze(part)]) };
  });
  return Object.freeze(Object.fromEntries(shownLines.flatMap(({ parts }) => parts)));
}

function save({ name, content }) {
  const bytes = Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0));
  const anchor = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([bytes])), download: name });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60000);
}

// Each page's recipe outlives a reload in the browser tab's own storage. Without that, nothing is kept.
const recipes = {
  key: (site, path) => `playchain:${site.workspace}:${path}`,
  read(site, path) {
    try {
      return JSON.parse(sessionStorage.getItem(this.key(site, path)));
    } catch {
      return null;
    }
  },
  write(site, path, recipe) {
    try {
      sessionStorage.setItem(this.key(site, path), JSON.stringify(recipe));
    } catch {}
  },
};

// Solara closes the tab's connection as soon as the page is asked to unload, so it is told only once the person has agreed.
let hasWork = false;
window.askBeforeUnload = (event) => {
  if (!event.isTrusted || !hasWork || app.needsRefresh) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  window.addEventListener("pagehide", () => window.dispatchEvent(new Event("beforeunload")), { once: true });
};

playchain.component("pc-shell", {
  props: ["site", "frameText", "download", "send"],
  data: () => ({ path: "", frame: {}, view: null, overdue: false }),
  computed: {
    page() {
      return this.site.pages.find((page) => page.path === this.path);
    },
    awaited() {
      return link.answered < link.sent ? link.answered + 1 : 0;
    },
    settled() {
      return link.answered >= link.sent && !this.frame.busy && !this.frame.errand;
    },
  },
  watch: {
    // Only a running page has a Stop of its own, and one step of a behavior may never end.
    awaited(number) {
      clearTimeout(this.patience);
      this.overdue = false;
      if (number) this.patience = setTimeout(() => (this.overdue = true), 3000);
    },
    frameText(text) {
      const cut = text.indexOf("\n");
      const frame = Object.freeze(JSON.parse(text.slice(0, cut)));
      this.view = parsedView(text.slice(cut + 1));
      this.frame = frame;
      link.answered = frame.answered;
      hasWork = frame.has_work;
      if (frame.recipe) recipes.write(this.site, frame.path, frame.recipe);
      // The server holds the next frame back until this one shows, so a slow browser never falls behind.
      requestAnimationFrame(() => this.frame === frame && send("drawn"));
    },
    download(text) {
      save(JSON.parse(text));
    },
  },
  created() {
    send = this.send;
    link.readOnly = this.site.readOnly;
    playchain.go = this.go;
    window.addEventListener("popstate", this.follow);
    this.follow();
  },
  methods: {
    go(path) {
      if (path !== this.path) history.pushState(null, "", "/" + path);
      this.follow();
    },
    follow() {
      this.path = location.pathname.slice(1) || this.site.pages[0].path;
      document.title = `${this.page.title} · playchain`;
      this.act("go", { path: this.path, recipe: recipes.read(this.site, this.path) });
    },
    bringBack(number) {
      this.$refs.discarded?.removeAttribute("open");
      this.act("bring_back", { number });
    },
  },
});
