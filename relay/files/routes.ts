import { api } from "../../protocol/api.ts";
import type { Routes } from "../http/routes.ts";
import { deleteFile, listFiles } from "./files.ts";
import { download, upload } from "./uploads.ts";

export function fileRoutes(routes: Routes): void {
  routes.query(api.files, listFiles);
  routes.custom(api.upload, (c, author, place) => upload(routes.store, author, place, c.req.raw));
  routes.custom(api.download, (_, viewer, place) => download(routes.store, viewer, place));
  routes.command(api.deleteFile, deleteFile);
}
