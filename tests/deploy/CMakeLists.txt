offstage_pytest(deploy "OFFSTAGE_PROGRAM=$<TARGET_FILE:offstage>")
