offstage_pytest(soak)
