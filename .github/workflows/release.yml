# Builds and checks the packages on each system. A tag such as v0.2.0 also makes a draft release of them.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  TINTYPE_RELEASE_ADDRESS: ${{ github.api_url }}/repos/${{ github.repository }}/releases/latest

jobs:
  # The libraries' sources and a minimal root both come from Debian, whose apt knows where that is.
  debian:
    runs-on: ubuntu-24.04
    container: debian:13
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates debootstrap python3
      - uses: actions/checkout@v4
      - name: The tag is the project's version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings "project(Tintype VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - run: |
          TINTYPE_TOOLCHAINS=$PWD/from-debian python3 -m installer.libraries.sources
          debootstrap --variant=minbase bookworm root
          tar --create --gzip --file from-debian/root.tar.gz root
      - uses: actions/upload-artifact@v4
        with: { name: from-debian, path: from-debian }

  linux:
    needs: debian
    runs-on: ubuntu-24.04
    env:
      TINTYPE_TOOLCHAINS: /tmp/tintype-build
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: from-debian, path: "${{ env.TINTYPE_TOOLCHAINS }}" }
      - run: ./run package linux
      - run: |
          sudo apt-get update && sudo apt-get install --yes imagemagick xdotool xvfb
          sudo tar --extract --file "$TINTYPE_TOOLCHAINS/root.tar.gz" --directory "$RUNNER_TEMP"
          sudo --preserve-env=TINTYPE_TOOLCHAINS tests/installer/linux "$RUNNER_TEMP/root"
      - uses: actions/upload-artifact@v4
        with:
          name: kernels
          path: |
            build-package/kernels/backends/cuda/*.fatbin
            build-package/kernels/backends/cuda/definitions.txt
            build-package/kernels/lib/tintype/hip
      - uses: actions/upload-artifact@v4
        with: { name: package-linux, path: "dist/[Tt]intype*" }

  windows:
    needs: linux
    runs-on: windows-2022
    env:
      TINTYPE_TOOLCHAINS: C:/t # Qt's build makes long paths.
      TINTYPE_KERNELS: kernels
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: from-debian, path: "${{ env.TINTYPE_TOOLCHAINS }}" }
      - uses: actions/download-artifact@v4
        with: { name: kernels, path: kernels }
      - shell: pwsh
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          PASSWORD: ${{ secrets.WINDOWS_PASSWORD }}
        run: |
          if (-not $env:CERTIFICATE) { exit }
          $file = "$env:RUNNER_TEMP/certificate.pfx"
          [IO.File]::WriteAllBytes($file, [Convert]::FromBase64String($env:CERTIFICATE))
          $password = ConvertTo-SecureString $env:PASSWORD -AsPlainText -Force
          $imported = Import-PfxCertificate $file Cert:\CurrentUser\My -Password $password
          "TINTYPE_WINDOWS_THUMBPRINT=$($imported.Thumbprint)" >> $env:GITHUB_ENV
          (Get-Item "${env:ProgramFiles(x86)}/Windows Kits/10/bin/10.*/x64")[-1].FullName >> $env:GITHUB_PATH
      - env:
          TINTYPE_WINDOWS_TIMESTAMPS: ${{ vars.WINDOWS_TIMESTAMPS }}
        run: ./run package windows
      - run: |
          env MSYS_NO_PATHCONV=1 dist/*-setup.exe /S
          mkdir work
          "$(./run prefix tests/installer/environment.yml)/python" tests/installer/smoke.py work \
            "$LOCALAPPDATA/Programs/Tintype/tintype.com"
      - uses: actions/upload-artifact@v4
        with: { name: package-windows, path: dist }

  macos:
    needs: debian
    runs-on: macos-15
    env:
      TINTYPE_TOOLCHAINS: /Users/Shared/tintype-build
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: from-debian, path: "${{ env.TINTYPE_TOOLCHAINS }}" }
      - env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_PASSWORD }}
          NOTARY_KEY: ${{ secrets.MACOS_NOTARY_KEY }}
          NOTARY_KEY_ID: ${{ secrets.MACOS_NOTARY_KEY_ID }}
          NOTARY_ISSUER: ${{ secrets.MACOS_NOTARY_ISSUER }}
        run: |
          if [ -n "$CERTIFICATE" ]; then
            base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
            security create-keychain -p "$PASSWORD" signing
            security set-keychain-settings signing
            security list-keychains -d user -s signing login.keychain
            security import "$RUNNER_TEMP/certificate.p12" -k signing -P "$PASSWORD" -T /usr/bin/codesign
            security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" signing
            export TINTYPE_MACOS_IDENTITY="Developer ID Application"
          fi
          if [ -n "$NOTARY_KEY" ]; then
            printf '%s\n' "$NOTARY_KEY" >"$RUNNER_TEMP/key.p8"
            xcrun notarytool store-credentials tintype --key "$RUNNER_TEMP/key.p8" --key-id "$NOTARY_KEY_ID" \
              --issuer "$NOTARY_ISSUER"
            export TINTYPE_MACOS_NOTARY=tintype
          fi
          ./run package macos
      - run: |
          hdiutil attach dist/*.dmg
          mkdir work
          "$(./run prefix tests/installer/environment.yml)/bin/python" tests/installer/smoke.py work \
            /Volumes/Tintype/Tintype.app/Contents/MacOS/tintype
      - uses: actions/upload-artifact@v4
        with: { name: package-macos, path: dist }

  draft:
    if: github.ref_type == 'tag'
    needs: [linux, windows, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: package-*, merge-multiple: true }
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
