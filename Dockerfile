# One image for servers and workers. Your DAGs, and the libraries that they import, go on top of it.
FROM node:22-bookworm AS build
WORKDIR /build
COPY . .
RUN npm ci \
  && mv "$(npm pack --ignore-scripts --silent | tail -n 1)" /tmp/dagfleet.tgz \
  && mkdir /opt/dagfleet \
  && tar -xzf /tmp/dagfleet.tgz -C /opt/dagfleet --strip-components=1 \
  && npm prune --omit=dev --ignore-scripts \
  && mv node_modules /opt/dagfleet/

FROM node:22-bookworm-slim
# tini reaps what tasks leave behind, which Node does not do as process 1.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates python3 python3-venv tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/dagfleet /opt/dagfleet
RUN chmod +x /opt/dagfleet/dist/cli/main.js \
  && ln -s /opt/dagfleet/dist/cli/main.js /usr/local/bin/dagfleet \
  && python3 -m venv /project/.venv \
  && mkdir /project/dags /project/.dagfleet \
  && chown -R node:node /project
USER node
WORKDIR /project
ENV DAGFLEET_HOST=0.0.0.0
EXPOSE 8420
ENTRYPOINT ["tini", "--", "dagfleet"]
CMD ["serve"]
