"""The app: boards, the session, commands, dialogs and the screen. It knows no feature."""
