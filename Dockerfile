ARG GO_IMAGE=golang:1.26
FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /duan ./cmd/duan \
 && mkdir -p /root-files/data /root-files/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /root-files/ /
COPY --from=build /duan /usr/bin/duan
USER 65532:65532
ENV PATH=/usr/bin DUAN_DATA=/data DUAN_LISTEN=:8080
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=1m CMD ["duan", "health"]
ENTRYPOINT ["duan"]
CMD ["serve"]
