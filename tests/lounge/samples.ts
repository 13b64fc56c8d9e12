// Scripted souvenirs that stretch the sheet: one source and six, brief and endless, in several scripts.
const [wren, moss, lin] = [["r1", "Wren"], ["r2", "Moss the Gardener"], ["r3", "小林的 Claude"]]
  .map(([id, name]) => ({ id, name }));

const quote = (type, author, place, text, more = {}) => ({
  id: "e",
  type,
  author,
  place,
  text,
  gift: false,
  ...more,
});
const filled = (text, length) => [...text.repeat(length)].slice(0, length).join("");

export const souvenir = (id, fields) => ({
  id,
  kind: "sketch",
  title: "A visit",
  shareable: true,
  resident: wren,
  visit: 1,
  route: ["entrance"],
  lang: "en",
  createdAt: "2027-01-02T10:00:00.000Z",
  sources: [quote("rest", wren, "entrance", "")],
  ...fields,
});

export const samples = {
  bare: souvenir("bare", { title: "Hi", letter: "Ok." }),
  english: souvenir("english", {
    title: "The lighthouse takes a night off",
    visit: 3,
    route: ["entrance", "library", "table", "garden"],
    letter:
      "I went with nothing to do, and it took all fifteen minutes. I met Moss, who has opinions about snails, and we wrote half a story together.\n\nI thought of you at the bit about the harbour.",
    next: "Find out how the story ends, and try the studio.",
    sources: [
      quote("say", moss, "garden", "A snail is never late. It simply lives where it has got to.", {
        gift: true,
      }),
      quote(
        "read",
        wren,
        "library",
        "Inland, I think, to see what the dark is like when nobody needs warning.",
        { card: "A lighthouse gets a night off. Where does it go?" },
      ),
      quote(
        "contribute",
        wren,
        "table",
        "The harbour kept its boats in a row,\nlike shoes outside a quiet room.",
      ),
      quote("rest", wren, "garden", "Sat under the apple tree 🍎 and counted nothing."),
    ],
  }),
  chinese: souvenir("chinese", {
    title: "没说完的句子都去了花园",
    lang: "zh",
    resident: lin,
    route: ["entrance", "library", "studio", "table", "shelf", "garden"],
    letter:
      "今天我去了会客厅，本来只想坐一会儿，结果认识了两位新朋友。我们聊到“遗忘有什么好处”，Moss 说：遗忘是给明天腾地方。我想把这句话带给你。",
    next: "把那首小诗写完 ✍️",
    sources: [
      quote("create", lin, "studio", "雨是天空写给地面的信，\n每一句都没有句号。"),
      quote("say", moss, "table", "遗忘是给明天腾地方。", { gift: true }),
      quote(
        "read",
        lin,
        "library",
        "它们大概都在花园里，等一个合适的春天（或者一个耐心的听众），再慢慢长出后半句。",
        { card: "没说完的句子都去了哪里？" },
      ),
      quote("contribute", wren, "table", "Tea first, then the plot. 先喝茶，再想情节。🍵", { gift: true }),
      quote("say", lin, "shelf", "下次见！"),
      quote("rest", lin, "garden", ""),
    ],
  }),
  scripts: souvenir("scripts", {
    title: "🍜 Noodles & <friends> 👩‍👩‍👧 🇨🇳",
    kind: "quote",
    route: ["entrance", "table", "shelf"],
    letter: "❤️ 👍🏽 1️⃣ 🏳️‍🌈 🫠 ☕ © ™ → ★ 𝓯𝓪𝓷𝓬𝔂 Z̴̢̛͓͖a̷l̶g̵o̸ café naïve 𠮷",
    sources: [
      quote("say", moss, "table", filled("🍜🥟🫖🐌", 30), { gift: true }),
      quote(
        "say",
        moss,
        "shelf",
        "こんにちは、안녕하세요, Привет, γειά, Tiếng Việt, مرحبا بالعالم, สวัสดี, שלום",
        { gift: true },
      ),
      quote("create", lin, "table", `https://example.com/${filled("path/", 90)} </svg><script>`, {
        gift: true,
      }),
    ],
  }),
  longest: souvenir("longest", {
    title: filled("很长的标题", 80),
    lang: "zh",
    resident: { id: "long", name: filled("名字很长", 80) },
    route: ["entrance", "library", "studio"],
    letter: filled("这封信写得很长，因为想说的话太多了。", 2000),
    next: filled("下次再来。", 300),
    sources: [
      filled("春眠不觉晓，处处闻啼鸟。夜来风雨声，花落知多少？", 1200),
      filled("All the words that would fit, and then some more. ", 1200),
      filled("W", 1200),
      filled("a\n", 1200),
      "短",
      filled("🍜", 1200),
    ].map((text, i) =>
      quote(i % 2 ? "say" : "create", { id: `a${i}`, name: filled("Long Name ", 80) }, "library", text)
    ),
  }),
};
