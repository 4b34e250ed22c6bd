import { type ItemRoot, refuse } from "../kinds/shared/item-root.ts";
import type { DiskFiles } from "../system/disk.ts";

const MAX_BYTES = 512 << 20;
const MAX_ENTRIES = 1_000_000;

/** Links and repeated trees let a small repository offer the same large item without end, each within its own limits. */
export function withReadLimits(itemRoot: ItemRoot, folder: string): ItemRoot {
  let bytes = 0;
  let entries = 0;
  const check = (): void => {
    if (bytes > MAX_BYTES) throw refuse(itemRoot, folder, "is over the limit of 512 MB read from one source.");
    if (entries > MAX_ENTRIES)
      throw refuse(itemRoot, folder, `is over the limit of ${MAX_ENTRIES} files seen in one source.`);
  };
  const disk: DiskFiles = {
    ...itemRoot.disk,
    state(path, limit) {
      check();
      const state = itemRoot.disk.state(path, limit);
      bytes += state?.kind === "file" ? state.bytes.length : 0;
      return state;
    },
    list(path) {
      check();
      const list = itemRoot.disk.list(path);
      entries += list.length;
      return list;
    },
  };
  return { ...itemRoot, disk };
}
