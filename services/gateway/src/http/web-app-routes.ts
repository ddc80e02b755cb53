import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import fastifyStatic from '@fastify/static';
import type { FastifyInstance, FastifyReply } from 'fastify';

/** Relative to the bundle that contains this module. */
const WEB_DIRECTORY_URL = new URL('web/', import.meta.url);

/** `nonce` allows the style elements that the component library injects. Inline scripts are never allowed. */
function buildContentSecurityPolicy(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

async function sendIndexPage(reply: FastifyReply): Promise<FastifyReply> {
  const html = await readFile(new URL('index.html', WEB_DIRECTORY_URL), 'utf8');
  const nonce = randomBytes(16).toString('base64');
  return reply
    .type('text/html; charset=utf-8')
    .headers({
      'cache-control': 'no-store',
      'content-security-policy': buildContentSecurityPolicy(nonce),
      'cross-origin-opener-policy': 'same-origin',
      'referrer-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
    })
    .send(html.replace('%NONCE%', nonce));
}

export async function registerWebAppRoutes(app: FastifyInstance): Promise<void> {
  await app.register(fastifyStatic, {
    root: new URL('assets/', WEB_DIRECTORY_URL),
    prefix: '/assets/',
    preCompressed: true,
    immutable: true,
    maxAge: '1y',
    index: false,
    decorateReply: false,
  });
  for (const url of ['/', '/app/*']) app.get(url, (_request, reply) => sendIndexPage(reply));
}
