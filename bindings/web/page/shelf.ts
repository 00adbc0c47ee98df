// Keeps the one lexicon in IndexedDB. A change reads and writes it in one transaction, and the
// browser runs those in turn, so no tab can overwrite another's.

import { type IDBPDatabase, type IDBPObjectStore, openDB } from "idb";
import type { Entry, Wug } from "wug/core";

const STORE = "words";

type Readable = Pick<IDBPObjectStore, "get">;

export const openDatabase = async () =>
  openDB("wug", 1, { upgrade: (made) => made.createObjectStore(STORE) });

export class Shelf {
  /** Names the last change, which may have been another tab's. */
  stamp: number | undefined;
  /** What is stored: any files that cannot be used here, and then the lexicon's. */
  files: Uint8Array[] = [];
  words: Entry[] = [];
  setAside: { file: Uint8Array; cause: string }[] = [];

  /** Without a database, the words last until the page is closed. */
  constructor(
    readonly wug: Wug,
    readonly database: IDBPDatabase | null,
  ) {}

  /** Catches up with the other tabs. */
  async refresh(
    store: Readable | undefined = this.database?.transaction(STORE).store,
  ): Promise<void> {
    const stamp = await store?.get("stamp");
    if (store && stamp !== this.stamp) {
      this.restore((await store.get("files")) ?? []);
      this.stamp = stamp;
    }
  }

  /** Does all of `work` and stores it, or does none of it. */
  async change<T>(work: () => T): Promise<T> {
    const store = this.database?.transaction(STORE, "readwrite").store;
    await this.refresh(store);
    const { files, stamp } = this;
    try {
      const value = work();
      this.words = this.wug.words();
      this.files = [...this.setAside.map(({ file }) => file), this.wug.save()];
      this.stamp = Math.random();
      const writes = [store?.put(this.files, "files"), store?.put(this.stamp, "stamp")];
      await Promise.all([...writes, store?.transaction.done]).catch((cause) => {
        throw new Error(`the browser would not store that (${cause.name}), so nothing has changed`);
      });
      return value;
    } catch (error) {
      this.restore(files);
      this.stamp = stamp;
      throw error;
    }
  }

  /** Makes these files the lexicon. What this space cannot take is set aside, never dropped. */
  restore(files: Uint8Array[]): void {
    this.wug.clear();
    this.setAside = files.flatMap((file) => {
      try {
        const { left_behind, rest } = this.wug.adopt(file);
        const cause = left_behind.map(({ word, cause }) => `${word} (${cause})`).join("; ");
        return rest === null ? [] : [{ file: rest, cause }];
      } catch (error) {
        return [{ file, cause: `some stored words (${(error as Error).message})` }];
      }
    });
    this.files = files;
    this.words = this.wug.words();
  }
}
