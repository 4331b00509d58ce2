FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /vouchgate ./cmd/vouchgate && mkdir /state

FROM scratch
# For a judge, or a database, behind TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /vouchgate /vouchgate
COPY --from=build --chown=65532:65532 /state /state
USER 65532:65532
ENV VOUCHGATE_HOME=/state
VOLUME /state
EXPOSE 8470
ENTRYPOINT ["/vouchgate"]
CMD ["serve", "--listen", "0.0.0.0:8470"]
