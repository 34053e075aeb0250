# Untested: this file has not been run on a Docker engine.
# Build from the repository's root: docker build -f examples/deploy/Dockerfile -t admission-gate .

# The full image has the compiler that better-sqlite3 may need.
FROM node:20-bookworm AS build
WORKDIR /app
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/specs /app/specs
RUN chmod +x /app/dist/cli/main.js \
  && ln -s /app/dist/cli/main.js /usr/local/bin/admission-gate \
  && install -d -o node -g node -m 700 /gate /gate/keys /gate/ledger
ENV NODE_ENV=production PORT=8080
USER node
WORKDIR /gate
EXPOSE 8080
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["admission-gate"]
CMD ["serve", "--host", "0.0.0.0"]
