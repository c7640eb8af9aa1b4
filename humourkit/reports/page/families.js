"use strict";
// Draws a page of families at a time. Users' text only ever goes in as text nodes.
const FAMILIES_A_PAGE = 20, MEMBERS_SHOWN = 8, MEMBERS_A_PAGE = 200;
const byId = (id) => document.getElementById(id);
const families = JSON.parse(byId("data").textContent);
let chosen = families, drawn = 0;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(text, action) {
  const node = element("button", "", text);
  node.addEventListener("click", () => action(node));
  return node;
}

function marked(text, marks, side) {
  const node = element("p", side);
  node.dir = "auto";
  if (!marks) return node.append(text), node;
  const characters = Array.from(text);
  for (let i = 0, at = 0; i < marks.length; at += marks[i], i += 2) {
    const stretch = characters.slice(at, at + marks[i]).join("");
    node.append(marks[i + 1] ? element("mark", "c" + marks[i + 1], stretch) : stretch);
  }
  return node;
}

function joke(members, index, marks, side) {
  const member = members[index];
  const who = element("div", "who", `${index + 1}. `, element("bdi", "", `${member.part}#${member.id}`), " ");
  if (member.label !== null) who.append(element("span", "label", element("bdi", "", member.label)));
  return element("div", "joke", who, marked(member.text, marks, side));
}

function memberView(members, index) {
  const member = members[index];
  const firstCopy = members.find((other) => other.via === 0 && other.marks);
  if (index === 0) return joke(members, 0, firstCopy?.marks[0], "before");
  const node = joke(members, index, member.marks?.[1], "after");
  node.firstChild.append(` · ${member.kind} ${member.score.toFixed(2)}, against ${member.via + 1} `);
  if (member.marks && member !== firstCopy) {
    node.firstChild.append(button("compare", (self) => {
      node.append(joke(members, member.via, member.marks[0], "before"));
      self.remove();
    }));
  }
  return node;
}

function familyView({ members, weakest, least, conflict }) {
  const link = members[weakest];
  const heading = element("h3", "", `${members.length.toLocaleString("en")} rows `);
  if (conflict) heading.append(element("span", "badge problem", "labels conflict"), " ");
  let facts = `Weakest link: ${link.kind} ${link.score.toFixed(2)}, between ${link.via + 1} and ${weakest + 1}.`;
  if (members.length > 2) facts += ` Least alike members: ${least.toFixed(2)}.`;
  heading.append(element("span", "aside", facts));
  const node = element("article", "family", heading);
  const extend = (from, count) => {
    const to = Math.min(members.length, from + count);
    for (let index = from; index < to; index++) node.append(memberView(members, index));
    if (to < members.length) {
      node.append(button(`Show more (${members.length - to} left)`, (self) => {
        self.remove();
        extend(to, MEMBERS_A_PAGE);
      }));
    }
  };
  extend(0, MEMBERS_SHOWN);
  return node;
}

// Punctuation counts in a search only when the query is nothing else.
const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[^\p{L}\p{M}\p{N}]/gu, "");

function matches(family, typed, letters) {
  if (family.members.some((m) => m.text.includes(typed) || `${m.part}#${m.id}`.includes(typed))) return true;
  family.letters ??= family.members.map((m) => folded(m.text) + " " + (m.plain ?? "")).join(" ");
  return letters !== "" && family.letters.includes(letters);
}

function passes({ members, conflict }, filter) {
  if (filter === "conflict") return conflict;
  if (filter === "across") return members.some((member) => member.part !== members[0].part);
  return filter === "" || members.some((member) => member.kind === filter);
}

function drawMore() {
  byId("list").append(...chosen.slice(drawn, drawn + FAMILIES_A_PAGE).map(familyView));
  drawn = Math.min(chosen.length, drawn + FAMILIES_A_PAGE);
  byId("more").hidden = drawn === chosen.length;
  byId("count").textContent = `Showing ${drawn} of ${chosen.length.toLocaleString("en")}`;
}

function choose() {
  const typed = byId("query").value.trim(), letters = folded(typed), filter = byId("filter").value;
  chosen = families.filter((family) => passes(family, filter) && (typed === "" || matches(family, typed, letters)));
  if (byId("order").value === "size") chosen.sort((a, b) => b.members.length - a.members.length);
  if (byId("order").value === "weak") chosen.sort((a, b) => a.least - b.least);
  drawn = 0;
  byId("list").replaceChildren();
  drawMore();
}

for (const id of ["query", "filter", "order"]) byId(id).addEventListener("input", choose);
byId("more").addEventListener("click", drawMore);
choose();
