// A trial is the answer to a post. This has Back and reload fetch its form, and not ask to send it again.
history.replaceState(null, "", location.href);
