FROM python:3.12-slim AS build
ARG EXTRAS=server,postgres,cassandra,pulsar,qdrant,neo4j,falkordb
WORKDIR /source
COPY pyproject.toml README.md LICENSE requirements.lock ./
COPY src src
RUN python -m venv /opt/factloom \
    && /opt/factloom/bin/pip install --no-cache-dir --constraint requirements.lock ".[$EXTRAS]"

FROM python:3.12-slim
COPY --from=build /opt/factloom /opt/factloom
RUN useradd --create-home --uid 1000 factloom \
    && install --directory --owner factloom /data /home/factloom/.cache
USER factloom
ENV PATH=/opt/factloom/bin:$PATH FACTLOOM_HOME=/data
EXPOSE 8750
ENTRYPOINT ["factloom"]
CMD ["serve", "--host", "0.0.0.0"]
