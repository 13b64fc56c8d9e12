// The executable's entry. It loads only the half that runs, so that a short command starts quickly.
const relayCommands = ["serve"];

if (relayCommands.includes(process.argv[2] ?? "")) await import("./relay/commands.ts");
else await import("./doorbell.ts");

export {};
