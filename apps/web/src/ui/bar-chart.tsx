import { Box, useComputedColorScheme } from '@mantine/core';
import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from 'chart.js';
import { useEffect, useRef } from 'react';
import { formatCount } from '../format/numbers.ts';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Tooltip);

export interface BarChartData {
  axisLabels: string[];
  tooltipTitles: string[];
  series: { label: string; color: string; values: number[] }[];
  unit: string;
}

/** A stacked bar chart. `chartData` must be memoized, because a new reference recreates the chart. */
export function BarChart({
  chartData,
  label,
  height,
}: {
  chartData: BarChartData;
  label: string;
  height: number;
}) {
  const canvasRef = useRef<HTMLCanvasElement>(null);
  const isDark = useComputedColorScheme() === 'dark';

  useEffect(() => {
    const { axisLabels, tooltipTitles, series, unit } = chartData;
    const tickStyle = {
      color: isDark ? '#a0a6b8' : '#5b6275',
      font: { family: "'Inter Variable', sans-serif", size: 11 },
    };
    const axisOptions = { stacked: true, border: { display: false } };
    const chart = new Chart(canvasRef.current as HTMLCanvasElement, {
      type: 'bar',
      data: {
        labels: axisLabels,
        datasets: series.map(({ label, color, values }) => ({
          label,
          data: values,
          backgroundColor: color,
          borderRadius: 3,
          maxBarThickness: 28,
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: 'index', intersect: false },
        scales: {
          x: { ...axisOptions, grid: { display: false }, ticks: { ...tickStyle, maxRotation: 0 } },
          y: {
            ...axisOptions,
            grid: { color: isDark ? '#292d3c' : '#eceef3' },
            ticks: {
              ...tickStyle,
              maxTicksLimit: 5,
              precision: 0,
              callback: (value) => formatCount(Number(value)) + unit,
            },
          },
        },
        plugins: {
          tooltip: {
            filter: ({ raw }) => raw !== 0,
            callbacks: {
              title: ([item]) => tooltipTitles[item?.dataIndex ?? -1],
              label: ({ dataset, formattedValue }) => ` ${dataset.label}: ${formattedValue}${unit}`,
            },
          },
        },
      },
    });
    return () => chart.destroy();
  }, [chartData, isDark]);

  return (
    <Box h={height} pos="relative">
      <canvas ref={canvasRef} role="img" aria-label={label} />
    </Box>
  );
}
