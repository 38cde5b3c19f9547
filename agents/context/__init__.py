"""What a model is told besides the latest messages: the date, a long thread's middle, and earlier tickets."""
