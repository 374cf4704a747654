# From the repository's root: docker build -f deploy/Dockerfile -t moodwire .
FROM python:3.14-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /opt/moodwire
RUN python -m pip --python /opt/moodwire/bin/python install --no-cache-dir --constraint constraints.txt '.[fast]'
# Only `moodwire up` needs it, to fetch local servers.
RUN python -m pip --python /opt/moodwire/bin/python uninstall --yes py-rattler
# Test suites, and the bulk of Plotly, of which only the script is used.
RUN cd /opt/moodwire/lib/python3.14/site-packages \
    && find numba scipy -type d -name tests -prune -exec rm -r {} + \
    && rm -rf plotly/graph_objs plotly/labextension plotly/validators

FROM python:3.14-slim
COPY --from=build /opt/moodwire /opt/moodwire
# Kernels are compiled for the processor that they run on, so at the first start and not here.
RUN install -d -o 10001 -g 10001 /var/cache/moodwire
ENV PATH=/opt/moodwire/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/moodwire \
    HOME=/tmp \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /tmp
EXPOSE 8000 9464
ENTRYPOINT ["moodwire"]
CMD ["--help"]
