import { createHash } from 'node:crypto';
import type { Plugin } from 'vite';

const CHARSET = /<meta charset[^>]*>/;

/** Writes into the page a policy under which nothing can be sent anywhere, so that no host needs special headers. */
export function securityPolicy({ singleFile }: { singleFile: boolean }): Plugin {
  const selfSource = singleFile ? '' : "'self'";
  const insertPolicy = (html: string, connect: string): string => {
    const policy = [
      "default-src 'none'",
      `connect-src ${connect}`,
      `script-src ${selfSource} 'wasm-unsafe-eval' ${hashInlineScripts(html)}`,
      `worker-src ${selfSource} blob:`,
      `style-src ${selfSource} 'unsafe-inline'`,
      `img-src ${selfSource} data:`,
      `font-src ${selfSource} data:`,
      `manifest-src ${selfSource || "'none'"}`,
      "base-uri 'none'",
      "form-action 'none'",
    ];
    const content = policy.map((directive) => directive.replace(/ +/g, ' ').trim()).join('; ');
    return html.replace(
      CHARSET,
      `$&\n    <meta http-equiv="Content-Security-Policy" content="${content}" />`,
    );
  };
  return {
    name: 'security-policy',
    enforce: 'post',
    // The development server sends its updates over a socket.
    transformIndexHtml: (html, { server }) => (server ? insertPolicy(html, "'self'") : html),
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        const page = bundle['index.html'];
        if (page?.type === 'asset') page.source = insertPolicy(String(page.source), "'none'");
      },
    },
  };
}

function hashInlineScripts(html: string): string {
  const scripts = [...html.matchAll(/<script[^>]*>(.*?)<\/script>/gs)]
    .map(([, code]) => code)
    .filter(Boolean);
  return scripts.map((code) => `'sha256-${createHash('sha256').update(code).digest('base64')}'`).join(' ');
}
