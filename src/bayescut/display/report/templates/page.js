"use strict";
// Downloads and copying. The page reads in full without this script.
{
  const PIXELS_A_POINT = 300 / 72;

  // The chunk of a PNG that says 11,811 pixels a metre, which is 300 dpi, with its checksum.
  const RESOLUTION = new Uint8Array([
    0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118,
  ]);
  const END_OF_HEADER = 33;

  const addressOf = (svg) =>
    "data:image/svg+xml;charset=utf-8," +
    encodeURIComponent(new XMLSerializer().serializeToString(svg));

  const savePng = async (svg, name) => {
    const image = new Image();
    image.src = addressOf(svg);
    await image.decode();
    const canvas = document.createElement("canvas");
    canvas.width = Math.round(svg.viewBox.baseVal.width * PIXELS_A_POINT);
    canvas.height = Math.round(svg.viewBox.baseVal.height * PIXELS_A_POINT);
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => {
      const parts = [blob.slice(0, END_OF_HEADER), RESOLUTION, blob.slice(END_OF_HEADER)];
      const href = URL.createObjectURL(new Blob(parts, { type: blob.type }));
      Object.assign(document.createElement("a"), { href, download: name }).click();
    });
  };

  for (const figure of document.querySelectorAll("figure")) {
    const svg = figure.querySelector("svg");
    const button = figure.querySelector("[data-png]");
    const text = new XMLSerializer().serializeToString(svg);
    const file = new Blob([text], { type: "image/svg+xml" });
    figure.querySelector("a[download]").href = URL.createObjectURL(file);
    button.addEventListener("click", () => savePng(svg, button.dataset.png));
  }

  for (const button of document.querySelectorAll("[data-copy]")) {
    const label = button.textContent;
    button.addEventListener("click", () => {
      // Unlike the clipboard API, this works in a file opened from a disk or a mail.
      getSelection().selectAllChildren(button.closest(".copyable").firstElementChild);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it now";
    });
    button.addEventListener("blur", () => (button.textContent = label));
  }

  // A table or a figure wider than the screen takes the focus, so that the arrow keys scroll it.
  const overflow = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      target.tabIndex = target.scrollWidth > target.clientWidth ? 0 : -1;
    }
  });
  for (const box of document.querySelectorAll(".scroll")) overflow.observe(box);
  for (const tools of document.querySelectorAll(".tools")) tools.hidden = false;
}
