; Installs for one user, with no questions, and starts Tintype. pack.py gives the definitions.
;
;   /S           shows nothing and starts nothing; the exit code is 2 if it could not install
;   /D=FOLDER    another folder than the usual or the last; it comes last, without quotes
;
; Upgrading and uninstalling delete only what the installed list names, so the user's own files stay wherever they are.

Target ${TARGET}
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true
ManifestSupportedOS Win10
AllowSkipFiles off

!include LogicLib.nsh
!include WinVer.nsh

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Tintype"
!define INSTALLED_LIST "$INSTDIR\installed-files.txt"
!define SHORTCUT "$SMPROGRAMS\Tintype.lnk"
!define FIRST_BUILD_WITH_UTF8 18362

Name "Tintype"
Caption "Installing Tintype ${VERSION}"
BrandingText " "
OutFile "${OUTPUT}"
Icon "${ICON}"
UninstallIcon "${ICON}"
InstallDir "$LOCALAPPDATA\Programs\Tintype"
InstallDirRegKey HKCU "${KEY}" InstallLocation
AutoCloseWindow true
UninstallText "This removes Tintype. Your pictures, models and settings are kept."
!uninstfinalize '"${PYTHON}" -m installer.windows.signing "%1"' = 0

!searchparse /noerrors "${VERSION}-" "" NUMBERS "-"
VIProductVersion "${NUMBERS}.0"
VIAddVersionKey FileDescription "Tintype's installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "Apache License 2.0"
VIAddVersionKey ProductName "Tintype"
VIAddVersionKey ProductVersion "${VERSION}"

Page instfiles
UninstPage uninstConfirm
UninstPage instfiles

!macro GiveUp
    SetErrorLevel 2
    Quit
!macroend

; Windows lets nobody write to a program that runs.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "$INSTDIR\${program}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Tintype is still running, or its folder is \
                protected: $INSTDIR$\n$\nClose Tintype, and choose Retry. Its queue is kept." /SD IDCANCEL IDCANCEL`
            !insertmacro GiveUp
        ${EndIf}
    ${Loop}
!macroend

!macro RemoveInstalledFiles
    !insertmacro WaitUntilClosed tintype.exe
    !insertmacro WaitUntilClosed tintype-worker.exe
    FileOpen $0 "${INSTALLED_LIST}" r
    FileReadUTF16LE $0 $1
    ${If} $1 == "${LIST_HEADING}$\r$\n"
        ${Do}
            FileReadUTF16LE $0 $1
            StrCpy $1 $1 -2
            ${IfThen} $1 == "" ${|} ${Break} ${|}
            Delete "$INSTDIR\$1"
            RMDir "$INSTDIR\$1" ; Only if it is an empty folder.
        ${Loop}
    ${EndIf}
    FileClose $0
!macroend

Function .onInit
    ${IfNot} ${AtLeastBuild} ${FIRST_BUILD_WITH_UTF8}
        MessageBox MB_ICONSTOP "Tintype needs Windows 10, version 1903, or newer. Update Windows first." /SD IDOK
        !insertmacro GiveUp
    ${EndIf}
FunctionEnd

Section
    !insertmacro RemoveInstalledFiles
    SetOutPath "$INSTDIR"

    ; These come first, so that an installation which was cut short can be removed.
    File "${LIST}"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    WriteRegStr HKCU "${KEY}" DisplayName "Tintype"
    WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${KEY}" DisplayIcon "$INSTDIR\tintype.exe"
    WriteRegStr HKCU "${KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${KEY}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${KEY}" NoModify 1
    WriteRegDWORD HKCU "${KEY}" NoRepair 1

    File /r "${FILES}"
    CreateShortcut "${SHORTCUT}" "$INSTDIR\tintype.exe" "" "" "" "" "" "Turns prompts into pictures"
SectionEnd

Function .onInstSuccess
    ${IfNot} ${Silent}
        Exec '"$INSTDIR\tintype.exe"'
    ${EndIf}
FunctionEnd

Section Uninstall
    !insertmacro RemoveInstalledFiles
    Delete "${INSTALLED_LIST}"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"

    ; They may by now belong to an installation in another folder.
    ReadRegStr $0 HKCU "${KEY}" InstallLocation
    ${If} $0 == $INSTDIR
        Delete "${SHORTCUT}"
        DeleteRegKey HKCU "${KEY}"
    ${EndIf}
SectionEnd
