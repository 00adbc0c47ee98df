// The labels and the choice of space. Local storage is written at once, and tells the other tabs.

/** Those that could not be stored, and whose stored text is therefore old. */
const unstored = new Set<string>();

export function setting(name: string): string | null {
  try {
    return unstored.has(name) ? null : localStorage.getItem(`wug.${name}`);
  } catch {
    return null;
  }
}

/** Says whether the browser took it. Null removes it. */
export function keepSetting(name: string, value: string | null): boolean {
  const key = `wug.${name}`;
  try {
    value === null ? localStorage.removeItem(key) : localStorage.setItem(key, value);
    unstored.delete(name);
  } catch {
    unstored.add(name);
  }
  return !unstored.has(name);
}
