// With TEST_SCREENSHOTS=<folder>, this goes through all eight views and leaves a picture of each page there.
import { expect } from "bun:test";
import { browserTest, flaws, useBrowser } from "../support/browser.ts";
import { testRelay } from "../support/relay.ts";
import { everyPage } from "./scenes.ts";
import { pathOf } from "./visitor.ts";

const open = useBrowser();
const pictures = process.env.TEST_SCREENSHOTS;

const views = pictures
  ? [390, 1280].flatMap((width) =>
    ["light", "dark"].flatMap((scheme) => ["en", "zh"].map((lang) => [width, scheme, lang]))
  )
  : [[390, "light", "en"], [1280, "dark", "zh"]];

browserTest.each(views)(
  "every page is accessible and fits at %d px, %s, %s",
  async (width, colorScheme, lang) => {
    await using relay = await testRelay();
    const locale = lang === "zh" ? "zh-CN" : "en-GB";
    const page = await open(relay.url, { viewport: { width, height: 844 }, colorScheme, locale });
    const found = {};
    for (const [name, path, owner] of await everyPage(relay, lang)) {
      await page.context().clearCookies();
      if (owner) {
        await page.evaluate(
          (link) => fetch(link, { method: "POST" }).then(),
          pathOf((await owner.webSession()).login_url),
        );
      }
      await page.goto(relay.url + path);
      expect(await page.locator("html").getAttribute("lang")).toStartWith(lang);
      if (pictures) {
        await page.screenshot({
          path: `${pictures}/${name}-${width}-${colorScheme}-${lang}.png`,
          fullPage: true,
        });
      }
      await page.evaluate(() =>
        document.querySelectorAll("details:not(:has(ul))").forEach((fold) => fold.open = true)
      );
      const wrong = await flaws(page);
      if (wrong.length > 0) found[name] = wrong;
    }
    expect(found).toEqual({});
  },
);
