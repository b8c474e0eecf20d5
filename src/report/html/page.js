// The search, the filters and the links to stacks. The page is complete without this.
"use strict";

// With more matches than this, unfolding them would bury the list.
const UNFOLDED_MATCHES_MAX = 10;

const lowerText = (element) => element.textContent.toLowerCase();

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, " +");

// Patterns for how the page words a piece of a thread dump.
function translations(text) {
  const tid = (number) => `\\(${Number(number)}\\)`;
  let found;
  if ((found = text.match(/\bnid=(0x[\da-f]+|\d+)/))) return [tid(found[1])];
  if ((found = text.match(/^(".*") (#\d|daemon |prio=|id=)/))) return [literal(found[1])];
  if ((found = text.match(/^0x0*([\da-f]+)$/))) return [`0x${found[1]}\\b`, tid(text)];
  if ((found = text.match(/<0x0*([\da-f]+)>/))) return [`0x${found[1]}\\b`];
  // A module or a class loader may precede the method or its file.
  if ((found = text.match(/^(?:at\s+)?(?:[^\s($]*\/)?([^\s(]+)(?:\((?:[^)]*\/)?([^)]*)(\))?.*)?$/))) {
    const [, method, place, isClosed] = found;
    if (place === undefined) return text.startsWith("at ") ? [literal(method)] : [];
    if (place === "unknown source") return [`${literal(method)}\\s`];
    return [`${literal(method)} +${literal(place)}${isClosed ? "\\b" : ""}`];
  }
  return [];
}

// For text in lower case. Null if nothing was typed.
function queryOf(typed) {
  const text = typed.trim().toLowerCase();
  return text ? new RegExp([literal(text), ...translations(text)].join("|")) : null;
}

// Threads with one stack.
class Group {
  constructor(element) {
    this.element = element;
    this.state = element.dataset.state;
    this.title = element.firstElementChild;
    this.stack = this.title.nextElementSibling;
    this.footer = element.lastElementChild;
    this.members = this.footer.matches(".members") ? [...this.footer.lastElementChild.children] : [];
    this.size = this.members.length || 1;
    this.isMarked = false;
    this.isNarrowed = false;
  }

  // Read at the first search, so that opening the page does not pay for it.
  get text() {
    return (this.cachedText ??= {
      title: lowerText(this.title.lastElementChild) + (this.members.length ? "" : lowerText(this.footer)),
      stack: lowerText(this.stack),
      members: this.members.map(lowerText),
    });
  }

  // Returns how many of its threads match, and lists only those.
  search(query) {
    const isInStack = !query || query.test(this.text.stack);
    const matches = isInStack ? [] : this.text.members.map((member) => query.test(member));
    const named = matches.filter(Boolean).length;
    if (named || this.isNarrowed) {
      this.members.forEach((member, index) => setHidden(member, named > 0 && !matches[index]));
    }
    this.isNarrowed = named > 0;
    return named || (isInStack || query.test(this.text.title) ? this.size : 0);
  }

  // Unfolds it and marks the frames that match. A null query undoes that.
  mark(query) {
    if (!query && !this.isMarked) return;
    if (!this.isMarked) this.wasOpen = this.element.open;
    this.isMarked = query !== null;
    this.element.open = this.isMarked || this.wasOpen;
    if (this.members.length) this.footer.open = this.isMarked && this.isNarrowed;
    for (const line of this.stack.children) {
      line.classList.toggle("match", this.isMarked && query.test(lowerText(line)));
    }
  }
}

function setHidden(element, hidden) {
  if (element.hidden !== hidden) element.hidden = hidden;
}

// The threads of one report.
class ThreadList {
  constructor(section) {
    this.section = section;
    this.input = section.querySelector("input");
    this.filters = [...section.querySelectorAll(".filters button")];
    this.status = section.querySelector("[role=status]");
    this.unfilteredStatus = this.status.textContent;
    this.noMatch = section.querySelector(".no-match");
    this.unfold = section.querySelector(".unfold");
    this.batches = [...section.querySelectorAll(":scope > .batch")];
    this.groups = this.batches.flatMap((batch) => [...batch.children].map((element) => new Group(element)));
    this.total = this.groups.reduce((sum, group) => sum + group.size, 0);
    this.isUnfolded = false;

    this.input.hidden = this.unfold.hidden = false;
    this.input.addEventListener("input", () => this.update());
    this.unfold.addEventListener("click", () => this.toggleFolds());
    for (const filter of this.filters) {
      filter.disabled = false;
      filter.addEventListener("click", () => {
        filter.setAttribute("aria-pressed", filter.getAttribute("aria-pressed") !== "true");
        this.update();
      });
    }
  }

  update() {
    const query = queryOf(this.input.value);
    const pressed = this.filters.filter((filter) => filter.getAttribute("aria-pressed") === "true");
    const states = new Set(pressed.map((filter) => filter.dataset.state));
    const shown = new Set();
    let threads = 0;
    for (const group of this.groups) {
      const matching = !states.size || states.has(group.state) ? group.search(query) : 0;
      setHidden(group.element, !matching);
      if (matching) shown.add(group);
      threads += matching;
    }
    const areFew = shown.size <= UNFOLDED_MATCHES_MAX;
    for (const group of this.groups) group.mark(areFew && shown.has(group) ? query : null);

    const batchesInUse = new Set([...shown].map((group) => group.element.parentElement));
    for (const batch of this.batches) setHidden(batch, !batchesInUse.has(batch));
    if (this.noMatch) setHidden(this.noMatch, !query || threads > 0);
    const isFiltered = query || states.size;
    this.status.textContent = isFiltered ? `${threads} of ${this.total} threads match` : this.unfilteredStatus;
  }

  toggleFolds() {
    this.isUnfolded = !this.isUnfolded;
    for (const group of this.groups) group.element.open = this.isUnfolded;
    this.unfold.textContent = this.isUnfolded ? "Fold all" : "Unfold all";
  }

  reveal(group) {
    if (group.hidden) {
      this.input.value = "";
      for (const filter of this.filters) filter.setAttribute("aria-pressed", false);
      this.update();
    }
    group.open = true;
  }
}

function followLinksToStacks(lists) {
  document.addEventListener("click", (event) => {
    const fragment = event.target.closest("a")?.getAttribute("href");
    const group = fragment && document.getElementById(fragment.slice(1)).closest(".group");
    if (!group || event.ctrlKey || event.metaKey || event.shiftKey) return;
    lists.find((list) => list.section.contains(group)).reveal(group);
    // The browser follows the link after this, and takes the focus away as it does.
    setTimeout(() => group.firstElementChild.focus({ preventScroll: true }));
  });
}

function searchOnSlash(lists) {
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input")) return;
    const inView = lists.find((list) => list.section.parentElement.getBoundingClientRect().bottom > 0);
    if (!inView) return;
    event.preventDefault();
    inView.input.focus();
  });
}

// For browsers whose style sheets cannot unfold a <details>.
function unfoldForPrint() {
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = document.querySelectorAll(".group:not([open])");
    for (const group of folded) group.open = true;
  });
  addEventListener("afterprint", () => {
    for (const group of folded) group.open = false;
  });
}

// A picture that is wider than the screen starts with the threads at fault in view.
function centrePictures() {
  for (const picture of document.querySelectorAll(".picture")) {
    const boxes = [...picture.querySelectorAll(".node.fault")].map((node) => node.getBoundingClientRect());
    if (!boxes.length) continue;
    const left = Math.min(...boxes.map((box) => box.left));
    const right = Math.max(...boxes.map((box) => box.right));
    const view = picture.getBoundingClientRect();
    picture.scrollLeft = (left + right - view.left - view.right) / 2;
  }
}

function listReports() {
  const articles = document.querySelectorAll("main > article");
  if (articles.length < 2) return;
  const nav = document.createElement("nav");
  nav.className = "card";
  nav.setAttribute("aria-label", "Reports");
  for (const article of articles) {
    const link = nav.appendChild(document.createElement("a"));
    link.href = `#${article.id}`;
    const headline = article.querySelector("h1");
    link.className = ["grave", "caution", "good"].find((tone) => headline.parentElement.classList.contains(tone));
    link.append(...headline.cloneNode(true).childNodes);
  }
  articles[0].before(nav);
}

const lists = [...document.querySelectorAll("article > .threads")].map((section) => new ThreadList(section));
followLinksToStacks(lists);
searchOnSlash(lists);
unfoldForPrint();
listReports();
centrePictures();
