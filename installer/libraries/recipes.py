"""The libraries that packages link statically, in the order of building. Their sources are those of Debian 13."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Graft:
    """Files that Debian has taken out of a source, from another one that has their like."""

    archive: str
    sha256: str
    files: str  # Below that archive's root.
    into: str
    preamble: str  # Goes before each.


@dataclass(frozen=True)
class Recipe:
    name: str
    version: str
    archive: str  # Below pool/main of a Debian mirror.
    sha256: str
    licences: str  # Patterns below the source's root.
    options: str = ""  # CMake variables, as NAME=VALUE.
    on: dict[str, str] = field(default_factory=dict)  # More of them, for one system.
    only: str = ""  # The one system that needs it.
    project: str = ""  # A CMake project beside this file, which builds SOURCE in place of the library's own.
    discard: str = ""  # An installed folder that is better gone.
    grafts: dict[str, Graft] = field(default_factory=dict)  # For one system.


def off(prefix: str, names: str) -> str:
    return "".join(f" {prefix}{name}=OFF " for name in names.split())


def on(prefix: str, names: str) -> str:
    return "".join(f" {prefix}{name}=ON " for name in names.split())


ENGINE = [
    Recipe(
        "zlib",
        "1.3.1",
        "z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz",
        "60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb",
        "LICENSE",
        project="zlib",
    ),
    Recipe(
        "PCRE2",
        "10.46",
        "p/pcre2/pcre2_10.46.orig.tar.gz",
        "8d28d7f2c3b970c3a4bf3776bcbb5adfc923183ce74bc8df1ebaad8c1985bd07",
        "LICENCE.md",
        "PCRE2_STATIC_PIC=ON" + off("PCRE2_BUILD_", "PCRE2GREP TESTS"),
    ),
    Recipe(
        "utf8proc",
        "2.9.0",
        "u/utf8proc/utf8proc_2.9.0.orig.tar.gz",
        "18c1626e9fc5a2e192311e36b3010bfc698078f692888940f1fa150547abb0c1",
        "LICENSE.md",
    ),
    Recipe(
        "libzip",
        "1.11.3",
        "libz/libzip/libzip_1.11.3.orig.tar.xz",
        "9509d878ba788271c8b5abca9cfde1720f075335686237b7e9a9e7210fe67c1b",
        "LICENSE",
        off("BUILD_", "DOC EXAMPLES OSSFUZZ REGRESS TOOLS")
        + off("ENABLE_", "BZIP2 COMMONCRYPTO GNUTLS LZMA MBEDTLS OPENSSL WINDOWS_CRYPTO ZSTD"),
    ),
    Recipe(
        "JSON for Modern C++",
        "3.11.3",
        "n/nlohmann-json3/nlohmann-json3_3.11.3.orig.tar.gz",
        "0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406",
        "LICENSE.MIT",
        "JSON_BuildTests=OFF",
    ),
    Recipe(
        "CLI11",
        "2.4.1",
        "c/cli11/cli11_2.4.1+ds.orig.tar.xz",
        "0b8fbf2398875f15f30a675c7f412123a2aaa38df2863e991de72004fd5f1292",
        "LICENSE",
        off("CLI11_BUILD_", "DOCS EXAMPLES TESTS"),
    ),
]

CODECS = [
    Recipe(
        "libpng",
        "1.6.48",
        "libp/libpng1.6/libpng1.6_1.6.48.orig.tar.gz",
        "b17e99026055727e8cba99160c3a9a7f9af788e9f786daeadded5a42243f1dd0",
        "LICENSE",
        off("PNG_", "FRAMEWORK SHARED TESTS TOOLS"),
    ),
    Recipe(
        "libjpeg-turbo",
        "2.1.5",
        "libj/libjpeg-turbo/libjpeg-turbo_2.1.5.orig.tar.gz",
        "254f3642b04e309fee775123133c6464181addc150499561020312ec61c1bf7c",
        "LICENSE.md README.ijg",
        "ENABLE_SHARED=OFF WITH_TURBOJPEG=OFF",
    ),
    Recipe(
        "libwebp",
        "1.5.0",
        "libw/libwebp/libwebp_1.5.0.orig.tar.gz",
        "7d6fab70cf844bf6769077bd5d7a74893f8ffd4dfb42861745750c63c2a5c92c",
        "COPYING PATENTS",
        off("WEBP_BUILD_", "ANIM_UTILS CWEBP DWEBP EXTRAS GIF2WEBP IMG2WEBP VWEBP WEBPINFO WEBPMUX"),
    ),
    Recipe(
        "LibTIFF",
        "4.7.0",
        "t/tiff/tiff_4.7.0.orig.tar.bz2",
        "2b8b5c4e79cb2a4651796602e45d6179b7f18bc283feab417b8e881ef7e81862",
        "LICENSE.md",
        off("tiff-", "contrib docs opengl tests tools") + off("", "cxx jbig jpeg12 lerc libdeflate lzma webp zstd"),
        discard="lib/cmake/tiff",  # It names targets that it does not define. CMake finds the library without it.
    ),
    Recipe(
        "Imath",
        "3.1.12",
        "i/imath/imath_3.1.12.orig.tar.gz",
        "8a1bc258f3149b5729c2f4f8ffd337c0e57f09096e4ba9784329f40c4a9035da",
        "LICENSE.md",
    ),
    Recipe(
        "OpenEXR",
        "3.1.13",
        "o/openexr/openexr_3.1.13.orig.tar.gz",
        "26d265d8cf8df4dad115b066ba209118ca8832cda076ec704ce1a57f827c75c6",
        "LICENSE.md",
        off("OPENEXR_", "BUILD_TOOLS INSTALL_EXAMPLES"),
        on={"windows": "CMAKE_C_FLAGS=-Wno-incompatible-pointer-types"},  # zlib is given the low half of a size_t.
    ),
]

PICTURES = [
    Recipe(
        "Boost",
        "1.83.0",
        "b/boost1.83/boost1.83_1.83.0.orig.tar.xz",
        "404df4b4072fc7f2d4483d4fc2d61ff6f554dd80c9a812652684d5952e881c91",
        "LICENSE_1_0.txt",
        "BOOST_INCLUDE_LIBRARIES=algorithm;container;lockfree;thread BOOST_INSTALL_LAYOUT=system",
    ),
    Recipe(
        "fmt",
        "10.1.1",
        "f/fmtlib/fmtlib_10.1.1+ds1.orig.tar.gz",
        "7000f214d2628f04174822f8048c573f1608194408d7931121595a03f1c18a17",
        "LICENSE*",
        off("FMT_", "DOC TEST"),
    ),
    Recipe(
        "robin-map",
        "1.3.0",
        "r/robin-map/robin-map_1.3.0.orig.tar.xz",
        "f673e3f86939e48b302c04d05c1df3631654d6b8ab13adf4b49e53d896dbe91d",
        "LICENSE",
    ),
    # PNG, JPEG, WebP, TIFF, BMP and EXR remain. conda-forge's build brings FFmpeg and x265, which are large and GPL.
    Recipe(
        "OpenImageIO",
        "2.5.18",
        "o/openimageio/openimageio_2.5.18.0+dfsg.orig.tar.xz",
        "0dc2185aac5e01a2e5a1a804f558c1190ea048650a7fedef1033a1616abcac80",
        "LICENSE.md THIRD-PARTY.md",
        "CMAKE_CXX_STANDARD=17 LINKSTATIC=ON OIIO_DISABLE_BOOST_STACKTRACE=ON"
        + off("", "BUILD_DOCS INSTALL_DOCS INSTALL_FONTS OIIO_BUILD_TESTS OIIO_BUILD_TOOLS STOP_ON_WARNING")
        + off("BUILD_MISSING_", "FMT ROBINMAP")
        + off("USE_", "CCACHE DCMTK FFmpeg Freetype GIF Libheif LibRaw Nuke OpenColorIO OpenCV OpenJPEG OpenVDB Ptex")
        + off("USE_", "PYTHON QT TBB")
        + off("ENABLE_", "CINEON DDS DPX FITS HDR ICO IFF NULL PNM PSD RLA SGI SOCKET SOFTIMAGE TARGA TERM ZFILE"),
    ),
]

QT_LICENCES = "LICENSES/LGPL-3.0-only.txt LICENSES/GPL-3.0-only.txt src/**/qt_attribution.json"

# The interface of drawing tablets' drivers, which its makers let anyone copy.
WINTAB = Graft(
    "g/gtk+3.0/gtk+3.0_3.24.49.orig.tar.xz",
    "5ea52c6a28f0e5ecf2e9a3c2facbb30d040b73871fcd5f33cd1317e9018a146e",
    "gdk/win32/pktdef.h gdk/win32/wintab.h",
    "src/3rdparty/wintab",
    "#define CSR_TYPE 20\n",  # These describe Wintab 1.1. It is all that Qt uses of 1.2.
)

# The window draws with the processor. Without OpenGL and Vulkan, its process never loads a graphics driver.
QT = [
    Recipe(
        "Qt",
        "6.8.2",
        "q/qt6-base/qt6-base_6.8.2+dfsg.orig.tar.xz",
        "e0dddfea4dabb8ae4ad9224d674bef21cd101a6a5126fe988e3af69b251260b8",
        QT_LICENCES,
        "INPUT_opengl=no QT_UNITY_BUILD=ON QT_GENERATE_SBOM=OFF"
        + on("FEATURE_", "optimize_size system_jpeg system_png system_sqlite system_zlib")
        + off("FEATURE_system_", "doubleconversion harfbuzz libb2 pcre2 textmarkdownreader")
        + off("FEATURE_", "androiddeployqt brotli concurrent glib gssapi icu macdeployqt printsupport qmake testlib")
        + off("FEATURE_", "vulkan windeployqt xml zstd sql_mysql sql_odbc sql_psql tuiotouch"),
        on={
            "linux": on("FEATURE_", "accessibility_atspi_bridge dbus fontconfig openssl_linked system_freetype xcb")
            + off("FEATURE_", "dbus_linked egl evdev gtk3 kms libinput libudev linuxfb vnc xcb_sm xcb_xlib xlib"),
            "windows": on("FEATURE_", "direct2d schannel")
            + off("FEATURE_", "dbus direct2d1_1 openssl system_freetype"),
            "macos": off("FEATURE_", "dbus openssl system_freetype"),
        },
        grafts={"windows": WINTAB},
    ),
    Recipe(
        "Qt SVG",
        "6.8.2",
        "q/qt6-svg/qt6-svg_6.8.2.orig.tar.xz",
        "aa2579f21ca66d19cbcf31d87e9067e07932635d36869c8239d4decd0a9dc1fa",
        QT_LICENCES,
    ),
    # For writing lossless WebP. This source is Debian 12's.
    Recipe(
        "Qt Image Formats",
        "6.4.2",
        "q/qt6-imageformats/qt6-imageformats_6.4.2.orig.tar.xz",
        "fc5f999ae0779a67d5507956d4dd315386eb81cf6ccba632de039bb9eee11707",
        QT_LICENCES,
        "FEATURE_system_webp=ON" + off("FEATURE_", "jasper mng tiff"),
    ),
    Recipe(
        "Qt Wayland",
        "6.8.2",
        "q/qt6-wayland/qt6-wayland_6.8.2.orig.tar.xz",
        "5e46157908295f2bf924462d8c0855b0508ba338ced9e810891fefa295dc9647",
        QT_LICENCES,
        "FEATURE_wayland_client=ON FEATURE_wayland_server=OFF",
        only="linux",
    ),
]

RECIPES = ENGINE + CODECS + QT + PICTURES
