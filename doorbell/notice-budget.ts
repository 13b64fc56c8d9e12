import { Budget, turnWindows } from "./budget.ts";
import { forwardOnly, systemClock } from "./clock.ts";
import { readConfig } from "./config.ts";
import { latestTime, openDatabase } from "./database.ts";
import { homeFolder } from "./home.ts";

/** For a notice that the daemon does not send: counts it against `account`, or says false at the limit. */
export function spendNotice(account: string, home = homeFolder()): boolean {
  using db = openDatabase(home);
  return new Budget(db, forwardOnly(systemClock, latestTime(db))).spend(
    account,
    turnWindows(readConfig(home)),
  );
}
