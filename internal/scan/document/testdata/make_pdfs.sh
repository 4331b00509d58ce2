#!/bin/bash
# Writes the PDF files of this folder. It needs Chromium, Noto's fonts, groff, qpdf, and reportlab for Python.
set -euo pipefail
page=$(mktemp --suffix .html)
cat >"$page" <<'HTML'
<meta charset="utf-8"><title>Crane report</title>
<style>* { print-color-adjust: exact; font-family: "Noto Sans" }</style>
<p>The office crane is late.</p><p>Кран 東京</p><p dir="rtl">الرافعة متأخرة</p>
<p style="color: white">White.</p><p style="font-size: 2px">Tiny.</p>
<p style="color: white; background: navy">On blue.</p>
<p style="break-before: page; letter-spacing: 4px">Spaced out</p>
HTML
chromium --headless --no-sandbox --no-pdf-header-footer --print-to-pdf=chromium.pdf "$page"
rm "$page"
printf '.ll 2.2i\nThe first office has unquestionably extraordinary cranes.\n' | groff -Tpdf >plain.tmp
qpdf --object-streams=generate plain.tmp groff.pdf
rm plain.tmp
python3 - <<'PYTHON'
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen import canvas

pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("HeiseiMin-W3"))
c = canvas.Canvas("reportlab.pdf", invariant=True)
c.setTitle("Crane report")
c.drawString(50, 700, "The crane is late, café.")
c.setFont("HeiseiMin-W3", 12)
c.drawString(50, 650, "東京のクレーン")
c.textAnnotation("A comment.")
c.bookmarkPage("start")
c.addOutlineEntry("First chapter", "start")
c.save()
PYTHON
encrypt() { qpdf --allow-weak-crypto --object-streams=generate --encrypt "$2" owner "${@:3}" -- reportlab.pdf "$1.pdf"; }
encrypt rc4-40 "" 40
encrypt rc4-128 "" 128 --use-aes=n
encrypt aes-128 "" 128 --use-aes=y
encrypt aes-256 "" 256
encrypt locked user 256
