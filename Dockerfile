# Debian, because calbus requires Temporal, which some Alpine builds of Node 26 lack.
FROM node:26-trixie-slim AS build
WORKDIR /app
COPY . .
RUN node scripts/set-up.mjs
RUN npm ci --omit=dev --ignore-scripts --workspaces=false \
 && find node_modules -type f \( -name '*.map' -o -name '*.d.ts' -o -name '*.d.mts' -o -name '*.d.cts' \) -delete

FROM node:26-trixie-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/samples samples
COPY --from=build /app/dist dist
RUN chmod +x dist/calbus.js && ln -s /app/dist/calbus.js /usr/local/bin/calbus
ENV NODE_ENV=production CALBUS_HOST=0.0.0.0 CALBUS_HEALTH_PORT=8421
# The image's `node` user, as a numeric UID so that Kubernetes can verify `runAsNonRoot`.
USER 1000:1000
EXPOSE 8420
# The image has no wget or curl, and bash's /dev/tcp costs far less than starting Node for each probe.
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s \
  CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/$CALBUS_HEALTH_PORT && printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3 && read -r _ status _ <&3 && [[ $status == 200 ]]"]
ENTRYPOINT ["calbus"]
CMD ["gateway"]
