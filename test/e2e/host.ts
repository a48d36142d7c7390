import { once } from 'node:events';
import { createServer } from 'node:http';
import sirv from 'sirv';

/** Starts a local static server for `directory` under `path`, which records its requests. */
export async function startHost(directory, path = '/') {
  const serveFiles = sirv(directory, { dev: true });
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    if (!request.url.startsWith(path)) return response.writeHead(404).end();
    request.url = request.url.slice(path.length - 1);
    serveFiles(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}${path}`,
    requests,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
