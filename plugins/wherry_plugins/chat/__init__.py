"""Chat panes: an agent behind one model of turns, which every frontend draws."""
