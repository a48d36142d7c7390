import { Launcher } from 'chrome-launcher';

const INSTALL_INSTRUCTIONS =
  'The browser tests need Chrome or Chromium. Install one (https://www.google.com/chrome, ' +
  '`apt install chromium` or `brew install --cask google-chrome`), or set CHROME_PATH to its executable.';

export function findChromium() {
  let path;
  try {
    path = process.env.CHROME_PATH || Launcher.getFirstInstallation();
  } catch (cause) {
    // On Linux, finding none is an exception.
    throw new Error(INSTALL_INSTRUCTIONS, { cause });
  }
  if (!path) throw new Error(INSTALL_INSTRUCTIONS);
  return path;
}
