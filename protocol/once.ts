/** Puts off `make` until its result is first wanted. Schemas are slow to build, and a command uses few. */
export function once<Made extends object>(make: () => Made): () => Made {
  let made: Made | undefined;
  return () => made ??= make();
}
