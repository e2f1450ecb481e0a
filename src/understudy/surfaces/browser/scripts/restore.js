// Gives a new tab the session storage that was saved for its origin, once.
(saved) => {
  if (!saved[origin] || sessionStorage.length) return;
  for (const [key, value] of Object.entries(saved[origin])) sessionStorage.setItem(key, value);
}
