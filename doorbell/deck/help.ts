import page from "../../skill/deck.md" with { type: "text" };
import { refuse } from "./errors.ts";

/** The skill's page, or the parts of it that show how to use one verb. */
export function help(topic?: string): string {
  const word = topic?.trim().toLowerCase().replace(/^delete$/, "del");
  if (!word) return page;
  const sections = page.split(/^(?=## )/m).slice(1);
  const about = new RegExp(
    `^(## .*\\b${RegExp.escape(word)}\\b|agentparty deck (wake )?${RegExp.escape(word)}\\b)`,
    "im",
  );
  const found = sections.filter((section) => about.test(section));
  if (found.length === 0) throw refuse.BAD_REQUEST({ problem: `There is no help on "${topic}".` });
  return found.join("");
}
