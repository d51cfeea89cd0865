# Puts the package in an image. The base needs glibc and a shell, and nothing is installed in it.
#
#   ./dev package && docker build -t tenon -f deploy/Dockerfile build/dist
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS unpacked
LABEL tenon.stage=unpacked
ADD tenon-*.tar.gz /unpacked/
RUN cd /unpacked && mv tenon-* tenon && cd tenon && rm -r include lib/cmake lib/tenon/libtenon_client.*

FROM ${BASE}
COPY --from=unpacked /unpacked/tenon /usr/local
# New volumes take these modes, so they work for whichever user the container is given.
RUN mkdir -m 1777 /data /etc/tenon /var/lib/tenon
ENV TENON_CONFIG=/etc/tenon XDG_STATE_HOME=/var/lib/tenon
USER 10001:10001
WORKDIR /data
ENTRYPOINT ["/usr/local/bin/tenon"]
CMD ["--help"]
