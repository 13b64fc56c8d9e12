// Files that are imported `with { type: "file" }`: the value is a path, inside the executable once compiled.
declare module "*.woff" {
  const path: string;
  export default path;
}
declare module "*.wasm" {
  const path: string;
  export default path;
}
