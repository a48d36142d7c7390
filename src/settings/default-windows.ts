/** Default lengths in dates, by the panel's frequency. `block` is the bootstrap's block length. */
export const DEFAULT_WINDOWS = {
  daily: { window: 63, anchor: 252, block: 21, rolling: [21, 63, 126, 252] },
  weekly: { window: 52, anchor: 104, block: 8, rolling: [26, 52, 104] },
  monthly: { window: 36, anchor: 60, block: 4, rolling: [24, 36, 60] },
};

/** "63 daily, 52 weekly, 36 monthly", for a setting's description. */
export function formatDefaultWindows(key: 'window' | 'anchor' | 'block'): string {
  return Object.entries(DEFAULT_WINDOWS)
    .map(([frequency, defaults]) => `${defaults[key]} ${frequency}`)
    .join(', ');
}
