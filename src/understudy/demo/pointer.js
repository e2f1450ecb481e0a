// Shows where the scripted person points, since input that is sent to a browser does not move the system's pointer.

addEventListener("DOMContentLoaded", () => {
  const host = document.createElement("demo-pointer");
  const dot = host.attachShadow({ mode: "closed" }).appendChild(document.createElement("div"));
  dot.style.cssText = `position: fixed; left: -40px; z-index: 9; width: 24px; height: 24px; margin: -12px;
    border-radius: 50%; background: #ff5a5266; box-shadow: 0 0 0 2px #ff5a52; pointer-events: none`;
  document.documentElement.append(host);
  addEventListener("pointermove", ({ x, y }) => Object.assign(dot.style, { left: `${x}px`, top: `${y}px` }), true);
});
