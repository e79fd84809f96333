// A button that fetches a file, so that a refusal can be shown beside it.

const CUT_OFF = "The download did not arrive. Check the connection to the server, and try again.";
const KEPT_MILLISECONDS = 60_000;

export default function show({ parentElement, data }) {
  const button = parentElement.querySelector("button") ?? build(parentElement);
  const status = button.nextElementSibling;
  button.textContent = data.label;
  button.onclick = async () => {
    if (button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    status.textContent = "Making the file…";
    status.textContent = await download(data).catch(() => CUT_OFF);
    button.ariaBusy = "false";
  };
}

function build(parent) {
  const button = document.createElement("button");
  const status = document.createElement("p");
  status.role = "status";
  parent.append(button, status);
  return button;
}

/** Gives the reason for a refusal, or no text once the file is saved. */
async function download({ address, fileName }) {
  const reply = await fetch(address);
  if (!reply.ok) return (await reply.json()).detail;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await reply.blob());
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEPT_MILLISECONDS);
  return "";
}
