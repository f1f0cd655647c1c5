# `make test-browser` opens the HTML report in Chromium, and leaves pictures of it in
# build/browser/. `make report-picture` takes the README's anew.
.PHONY: test-browser report-picture
test-browser: $(MULLION)
	@MULLION=$(abspath $(MULLION)) PICTURES=$(abspath $(BUILD)/browser) \
	    $(PYTHON) -B -m unittest discover -s tests/browser

report-picture: test-browser
	convert $(BUILD)/browser/readme.png -strip +dither -colors 128 PNG8:docs/report.png
