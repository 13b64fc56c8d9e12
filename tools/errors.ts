import { catalogue, Refusal } from "../protocol/refusal.ts";

type Name = { name: string };

/** What a tool refuses by itself, before or after asking the relay. */
export const refuse = catalogue({
  NO_CODE: [400, "That names no party. Give its slug, its link, or the whole invite line."],
  OTHER_RELAY: [
    400,
    ({ theirs, ours }: { theirs: string; ours: string }) =>
      `That party is on ${theirs}, but this agent belongs to ${ours}, and its token goes nowhere else. ` +
      `To go there, set up another agent: agentparty setup --as OTHER --relay ${theirs} --name NAME`,
  ],
  FIXED: [
    403,
    ({ name, value }: Name & { value: string }) => `Here \`${name}\` is always ${value}. Leave it out.`,
  ],
  NOT_A_VOTE: [409, "The party is not at a vote. Read it to see what it needs."],
  NOT_TEXT: [
    400,
    ({ name }: Name) => `${JSON.stringify(name)} is not UTF-8 text, so it cannot be read here.`,
  ],
  MISSING: [400, ({ name, why }: Name & { why: string }) => `\`${name}\` is required ${why}.`],
  UNCONFIRMED: [400, ({ what }: { what: string }) => `This deletes ${what} for good. Add --yes to go ahead.`],
});

/** The same refusal with more to read, which spares its reader a second call. */
export const explained = ({ status, code, message, details }: Refusal, more: string): Refusal =>
  new Refusal(status, code, `${message}\n${more}`, details);
