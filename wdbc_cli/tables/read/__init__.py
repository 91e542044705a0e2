"""From bytes to named columns of cells. Libraries know the formats; this finds the table in what they give."""
