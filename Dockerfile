FROM python:3.11-slim AS build
WORKDIR /source
RUN python -m venv /opt/proofdesk
COPY . .
# As constraints, the lock pins every version and brings none of the development tools.
RUN --mount=type=cache,target=/root/.cache/pip /opt/proofdesk/bin/pip install --constraint requirements.txt .

FROM python:3.11-slim
COPY --from=build /opt/proofdesk /opt/proofdesk
ENV PATH=/opt/proofdesk/bin:$PATH DATA_DIR=/data HF_HOME=/opt/models PYTHONUNBUFFERED=1 MALLOC_ARENA_MAX=2
RUN useradd --create-home --uid 1000 proofdesk && install -d -o proofdesk -m 700 /data /opt/models
USER proofdesk
WORKDIR /home/proofdesk
RUN python -c "from knowledge.embedding import get_embedder; assert get_embedder()"
VOLUME /data
EXPOSE 8000
CMD ["proofdesk", "serve", "--host", "0.0.0.0"]
