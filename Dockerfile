# sitekeep with one Chrome and one set of fonts, so that a laptop and CI take the same pictures.
# Both come from Debian's archive as it was on one day. To move on, change DAY and approve the new pictures.
ARG DAY=20251020

FROM node:22-trixie-slim AS player
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN scripts/pack-ruffle

FROM golang:1.26-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=player /src/internal/flash/built internal/flash/built
RUN CGO_ENABLED=0 go build -trimpath -o /sitekeep ./cmd/sitekeep

FROM debian:trixie-${DAY}-slim
ARG DAY
# The day of the archive pins each version.
# hadolint ignore=DL3008
RUN rm /etc/apt/sources.list.d/* \
    && echo "deb [check-valid-until=no] http://snapshot.debian.org/archive/debian/${DAY}T000000Z trixie main" \
        >/etc/apt/sources.list \
    && apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git chromium-headless-shell \
        fonts-liberation fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory '*'
COPY --from=build /sitekeep /usr/local/bin/sitekeep
# A container denies Chrome's sandbox, so use this image only for sites that you trust.
ENV SITEKEEP_NO_SANDBOX=1 HOME=/tmp
WORKDIR /work
ENTRYPOINT ["sitekeep"]
