offstage_pytest(proto)
